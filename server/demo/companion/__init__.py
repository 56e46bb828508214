"""The companion module's routes, in a module for each subject. Their tables are in `Shop.companion`."""

from importlib import import_module
from pkgutil import iter_modules

from server.demo.shop import Shop

_SUBJECTS = [import_module(f"{__name__}.{subject.name}") for subject in iter_modules(__path__)]


def install(shop: Shop) -> None:
    """A subject's `add_to(shop)`, if it has one, fills its tables."""
    shop.has_companion = True
    for subject in _SUBJECTS:
        if hasattr(subject, "add_to"):
            subject.add_to(shop)
