"""Admins, roles, static tokens, and an admin's own account."""

from server.console.permissions import account, admins, roles, tokens

PAGES = (admins.PAGE, roles.PAGE, tokens.PAGE, account.PAGE)
