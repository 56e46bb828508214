"""Finds abilities by what a merchant would say, with no network and no model."""
