"""Plug-ins: what they declare, how they are found, and where they meet a call. They see only `server.api`."""
