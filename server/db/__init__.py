"""PostgreSQL: connections, migrations, and the private cluster used when no database is configured."""
