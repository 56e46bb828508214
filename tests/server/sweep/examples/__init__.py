"""One example call for each write tool, in a module for each subject. The sweep fails a tool without one."""

import importlib
import pkgutil
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

_EXAMPLES = {}


@dataclass
class Example:
    arguments: dict
    look: Callable[[], Awaitable[object]]  # all that the call could touch, read straight from the store
    renumbered: tuple[str, ...] = ()  # keys that an undo cannot restore, such as a re-created record's id


def example(*, live=True):
    """Marks `async def <the tool's name>(shop) -> Example`. It is not `live` if it needs a gateway."""

    def add(function):
        function.live = live
        _EXAMPLES[function.__name__] = function
        return function

    return add


def all_examples():
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        importlib.import_module(module.name)
    return _EXAMPLES
