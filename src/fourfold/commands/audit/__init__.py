"""What a claim about a model does and does not establish."""
