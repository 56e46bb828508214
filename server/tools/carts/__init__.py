"""Carts, from an empty one to an order."""
