"""Who may do what: admins and roles, the caller behind a token, and the one decision about a tool."""
