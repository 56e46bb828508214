"""The console's one cookie. Before sign-in it only ties a form to its browser; a new one is the session."""

import hmac
import re
import secrets
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from server.runtime import Runtime
from workers.messages import Request

_TOKEN = re.compile(r"[A-Za-z0-9_-]{43}")


@dataclass(frozen=True)
class Cookie:
    runtime: Runtime = field(repr=False)
    token: str = field(repr=False)

    @classmethod
    def new(cls, runtime: Runtime) -> Self:
        return cls(runtime, secrets.token_urlsafe(32))

    @classmethod
    def sent(cls, runtime: Runtime, request: Request) -> Self | None:
        token = request.cookie(_name(runtime)) or ""
        return cls(runtime, token) if _TOKEN.fullmatch(token) else None

    @property
    def csrf(self) -> str:
        return self.sign("form")

    def sign(self, statement: str) -> str:
        """A signature that is good in this browser only, until it next signs in."""
        key = self.runtime.keyring.key_for("console")
        return hmac.digest(key, f"{self.token} {statement}".encode(), "sha256").hex()

    def signed(self, statement: str, signature: str) -> bool:
        return hmac.compare_digest(self.sign(statement).encode(), signature.encode())

    def header(self) -> tuple[str, str]:
        # Lax, so that a link from a chat message opens signed in. No GET changes anything.
        secure = "; Secure" if _is_https(self.runtime) else ""
        return "Set-Cookie", f"{_name(self.runtime)}={self.token}; Path=/; HttpOnly; SameSite=Lax{secure}"


def _is_https(runtime: Runtime) -> bool:
    return runtime.console_url.startswith("https:")


def _name(runtime: Runtime) -> str:
    # A browser shares cookies among ports, so two consoles on one host need two names.
    port = urlsplit(runtime.console_url).port
    return f"{'__Host-' if _is_https(runtime) else ''}storehand_console{f'_{port}' if port else ''}"
