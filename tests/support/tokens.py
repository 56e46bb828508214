"""Tokens written straight into the database, for tests in which signing in is beside the point."""

import secrets

import oauth
from server import app
from server.access.grants import all_grants
from server.db.connection import connected
from tests.support.postgres import run
from tests.support.server import add_admin


async def add_token(db, admin_id, grants=None, *, audience=None, areas=None, profile=None):
    """A static token or, given an audience, the access token of a new client with these areas."""
    token = secrets.token_urlsafe()
    client_id = audience and await db.fetchval(
        """INSERT INTO oauth_clients (id, kind, name, redirect_uris, areas)
           VALUES (gen_random_uuid(), 'registered', 'a client', '{}', $1) RETURNING id""",
        areas,
    )
    await db.execute(
        """WITH created AS (
               INSERT INTO oauth_connections
                   (subject, client_id, label, resource, scopes, profile, for_scripts)
               VALUES ($2, $3, $4, $5, $6, $7, false) RETURNING id)
           INSERT INTO oauth_access_tokens SELECT $1, id FROM created""",
        *(oauth.digest(token), admin_id, client_id, None if audience else "a script", audience),
        *(all_grants(app.catalogue()) if grants is None else grants, profile),
    )
    return token


def owner_token(database_url, grants=None):
    """A static token of a new admin who is an owner, by default with every grant."""

    async def add():
        async with connected(database_url) as db:
            return await add_token(db, await add_admin(db, f"owner-{secrets.token_hex(4)}"), grants)

    return run(add())
