"""The tools and abilities as a daemon with these settings would have them, from the last snapshot."""

from dataclasses import replace

from server import app
from server.cli.database import Installation
from server.db.snapshots import load_model
from server.magento.model import StoreModel
from server.tools.kit.catalogue import Catalogue


async def known_model(at: Installation) -> StoreModel | None:
    """None if the store has not been read yet."""
    return await load_model(at.db, at.settings.store_url or "")


async def with_known_grants(at: Installation) -> Installation:
    """For what is handed to a client: without the grants for extensions that the store is known to lack."""
    return replace(at, config=app.oauth_config(at.settings, await known_model(at)))


async def known_abilities(at: Installation) -> tuple[Catalogue, StoreModel | None]:
    model = await known_model(at)
    named, unlisted = app.abilities(at.settings, model or StoreModel())
    return {**named, **unlisted}, model
