"""Tier prices, and what a customer group pays."""
