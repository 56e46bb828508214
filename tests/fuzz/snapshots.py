"""Puts the database back, so that each input finds a code unspent, an admin signed in, a throttle fresh."""


async def snapshot(db):
    """The SQL that gives every table the rows that it has now."""
    tables = [
        name for (name,) in await db.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    ]
    dumps = ", ".join(f"(SELECT quote_literal(json_agg(t)) FROM {name} t)" for name in tables)
    statements = ["SET LOCAL session_replication_role = replica"]  # no foreign keys or triggers in the way
    for name, rows in zip(tables, await db.fetchrow(f"SELECT {dumps}"), strict=True):
        statements.append(f"DELETE FROM {name}")
        if rows:
            source = f"json_populate_recordset(NULL::{name}, {rows})"
            statements.append(f"INSERT INTO {name} OVERRIDING SYSTEM VALUE SELECT * FROM {source}")
    return ";".join(statements)
