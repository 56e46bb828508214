"""Walks the path from a client to the store, and names the fix for each fault. It changes nothing."""
