"""The store model's copy in PostgreSQL, from which a master boots whether or not the store is up."""

from pydantic import ValidationError

from server.db.connection import Connection
from server.magento.model import StoreModel


async def load_model(db: Connection, store_url: str) -> StoreModel | None:
    facts = await db.fetchval("SELECT facts FROM store_snapshots WHERE store_url = $1", store_url)
    try:
        return None if facts is None else StoreModel.model_validate_json(facts)
    except ValidationError:
        return None  # another release wrote it; it is only a copy, and will be fetched again


async def save_model(db: Connection, store_url: str, model: StoreModel) -> None:
    await db.execute(
        """INSERT INTO store_snapshots (store_url, facts) VALUES ($1, $2)
           ON CONFLICT (store_url) DO UPDATE SET facts = excluded.facts, fetched_at = now()""",
        store_url,
        model.model_dump_json(),
    )
