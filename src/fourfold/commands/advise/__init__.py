"""How to judge a model that does not exist yet."""
