"""Products: finding them, and reading one with its labels resolved."""
