"""The settings of Stores > Configuration."""
