"""Files that admins upload and searches save, and the sheets in them as merchants write them."""
