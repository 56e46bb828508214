"""What a client says about itself (RFC 7591 §2), in a registration or in its metadata document."""

from typing import Any, Self

from pydantic import BaseModel, ValidationError

from oauth.errors import ProtocolError


class ClientMetadata(BaseModel):
    """Only the fields that we use. Others, `logo_uri` among them, are dropped unread."""

    redirect_uris: list[str]
    client_name: str | None = None
    grant_types: list[str] | None = None
    response_types: list[str] | None = None

    @classmethod
    def parse(cls, value: Any) -> Self:
        try:
            metadata = cls.model_validate(value)
        except ValidationError as error:
            location = error.errors()[0]["loc"]
            if not location:
                raise invalid_metadata("The client's metadata must be a JSON object.") from None
            code = "invalid_redirect_uri" if location[0] == "redirect_uris" else "invalid_client_metadata"
            raise ProtocolError(code, f"The client's {location[0]} is missing or malformed.") from None
        if metadata.grant_types and "authorization_code" not in metadata.grant_types:
            raise invalid_metadata("The client's grant_types must include authorization_code.")
        if metadata.response_types and "code" not in metadata.response_types:
            raise invalid_metadata("The client's response_types must include code.")
        return metadata


def invalid_metadata(description: str) -> ProtocolError:
    return ProtocolError("invalid_client_metadata", description)
