"""CMS pages and blocks."""
