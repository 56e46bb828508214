"""Everything about MCP and the store. `server.app` wires the parts together."""

__version__ = "0.1.0"
