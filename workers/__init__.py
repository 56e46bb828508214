"""A prefork HTTP/1.1 server: a master, warm workers that serve one connection each, and a keeper."""
