"""MCP over standard input and output: one process that needs no daemon beside it."""
