"""Tier prices."""
