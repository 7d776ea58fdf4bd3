"""One folder for each command beyond the report.

They lie a level down, as a package `fourfold.compare` would replace the function of that name.
"""
