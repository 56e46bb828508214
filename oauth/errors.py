"""Two families of error: sentences for an admin, and OAuth's error codes for a client."""

import math


class AdminError(Exception):
    """Its text is a sentence to show to the person at the console or the command line."""


class InvalidValue(AdminError):
    pass


class NotFound(AdminError):
    pass


class NotApprovable(AdminError):
    """The client's rules keep this admin from approving it."""


class WrongCode(AdminError):
    pass


class Throttled(AdminError):
    """Too many attempts, until `retry_after` seconds have passed."""

    cause = "Too many attempts."

    def __init__(self, retry_after: int) -> None:
        minutes = math.ceil(retry_after / 60)
        super().__init__(f"{self.cause} Try again in {minutes} minute{'s' if minutes > 1 else ''}.")
        self.retry_after = retry_after


class LockedOut(Throttled):
    cause = "You have entered too many wrong pairing codes."


class PairingClosed(Exception):
    """A client with no secret came while no pairing window was open."""


class ProtocolError(Exception):
    """RFC 6749 §5.2. The description is ASCII without quotes or backslashes, so it never echoes input."""

    def __init__(self, code: str, description: str) -> None:
        super().__init__(description)
        self.code = code
        self.description = description
