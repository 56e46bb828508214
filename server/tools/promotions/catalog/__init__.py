"""Catalog price rules, through the companion. They share the form and the wording of cart rules."""
