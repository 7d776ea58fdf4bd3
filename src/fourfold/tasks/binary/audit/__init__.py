"""What claims about two classes imply, worked out from the tables of four counts that fit them."""
