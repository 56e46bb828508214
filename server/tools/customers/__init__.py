"""Customer accounts, their addresses and their groups."""
