"""The routes of the companion module, by subject."""
