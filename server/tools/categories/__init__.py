"""The category tree, its categories and their products."""
