"""Magento's error answers. A message keeps its placeholders, and the values travel beside it."""

import secrets
from typing import Any


class MagentoError(Exception):
    status = 400

    def __init__(self, message: str, /, *positional: Any, **named: Any) -> None:
        super().__init__(message)
        self.body: dict[str, Any] = {"message": message}
        if positional or named:
            self.body["parameters"] = named or list(positional)


class Unauthorized(MagentoError):
    status = 401


class NotFound(MagentoError):
    status = 404


class InternalError(MagentoError):
    """An uncaught PHP exception, as a store in production mode reports it."""

    status = 500

    def __init__(self) -> None:
        report = f"webapi-{secrets.token_hex(7)[:13]}"
        super().__init__(f"Internal Error. Details are available in Magento log file. Report ID: {report}")


def no_such_entity(field: str, value: object) -> NotFound:
    return NotFound("No such entity with %fieldName = %fieldValue", fieldName=field, fieldValue=value)


def required(field: str) -> MagentoError:
    return MagentoError('"%fieldName" is required. Enter and try again.', fieldName=field)


def invalid_attribute(name: str) -> MagentoError:
    return MagentoError('The "%1" attribute name is invalid. Reset the name and try again.', name)
