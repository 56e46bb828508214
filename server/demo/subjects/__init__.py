"""One module for each Magento subject. Importing one declares its routes."""

from importlib import import_module
from pkgutil import iter_modules

from server.demo.rest.routes import route

for _subject in iter_modules(__path__):
    import_module(f"{__name__}.{_subject.name}")

ROUTES = route
