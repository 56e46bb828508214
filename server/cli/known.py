"""The tools and abilities as a daemon with these settings would have them, from the last snapshot."""

from server import app
from server.cli.database import Installation
from server.db.snapshots import load_model
from server.magento.model import StoreModel
from server.tools.kit.catalogue import Catalogue


async def known_abilities(at: Installation) -> tuple[Catalogue, StoreModel | None]:
    """The model is None if the store has not been read yet."""
    model = await load_model(at.db, at.settings.store_url or "")
    named, unlisted = app.abilities(at.settings, model or StoreModel())
    return {**named, **unlisted}, model
