"""What the authorization server tells the audit log."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID


@dataclass(frozen=True)
class Event:
    name: str
    subject: str | None = None  # the admin who acted, or else the one whose connection it concerns
    client: str | None = None  # the client's name, or a static token's label
    connection_id: UUID | None = None
    address: str | None = None
    detail: Mapping[str, Any] = field(default_factory=dict)  # JSON, and never a secret
