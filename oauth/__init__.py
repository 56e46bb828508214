"""The OAuth 2.1 authorization server: clients, pairing, codes and tokens, all kept in PostgreSQL."""
