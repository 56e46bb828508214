"""Product attributes, their options, and the attribute sets that hold them."""
