"""One folder for each command. Its `command.py` declares it, and `spec/commands.py` lists it.

They lie a level down, as a package `fourfold.compare` would replace the function of that name.
"""
