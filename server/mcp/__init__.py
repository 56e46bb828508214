"""MCP on the wire: revision 2026-07-28 and the four handshake revisions, on one stateless endpoint."""
