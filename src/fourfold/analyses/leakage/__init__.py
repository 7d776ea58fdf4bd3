"""Why a result may be too good to be true."""
