"""A request's parameters, read as RFC 6749 §3.1 asks."""

from collections.abc import Iterable

from oauth.config import Config
from oauth.errors import ProtocolError
from oauth.urls import is_our_resource


class Parameters:
    """An empty parameter counts as absent, a repeated one is refused, and one never asked for is ignored."""

    def __init__(self, fields: Iterable[tuple[str, str]]) -> None:
        self._fields = [(name, value) for name, value in fields if value]

    def optional(self, name: str) -> str | None:
        values = [value for each, value in self._fields if each == name]
        if len(values) > 1:
            raise ProtocolError("invalid_request", f"The {name} parameter is repeated.")
        return values[0] if values else None

    def required(self, name: str) -> str:
        value = self.optional(name)
        if value is None:
            raise ProtocolError("invalid_request", f"The {name} parameter is missing.")
        return value


def check_resource(config: Config, parameters: Parameters) -> None:
    """RFC 8707 §2. Older clients name no resource, and can mean only ours."""
    resource = parameters.optional("resource")
    if resource is not None and not is_our_resource(config, resource):
        raise ProtocolError("invalid_target", f"This server issues tokens only for {config.resource}.")
