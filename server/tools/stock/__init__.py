"""Stock: what is on hand and salable, changing it, and what runs low."""
