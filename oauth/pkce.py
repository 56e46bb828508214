"""Proof Key for Code Exchange (RFC 7636), with S256 as the only method."""

import hmac
import re

from oauth.credentials import base64url, digest
from oauth.errors import ProtocolError
from oauth.parameters import Parameters

_CHALLENGE = re.compile(r"[A-Za-z0-9_-]{43}")
_VERIFIER = re.compile(r"[A-Za-z0-9._~-]{43,128}")  # §4.1


def read_challenge(parameters: Parameters) -> str:
    challenge = parameters.required("code_challenge")
    if parameters.optional("code_challenge_method") != "S256":  # §4.3: absent means plain
        raise ProtocolError("invalid_request", "The code_challenge_method must be S256.")
    if not _CHALLENGE.fullmatch(challenge):
        raise ProtocolError("invalid_request", "The code_challenge must be 43 characters of base64url.")
    return challenge


def verifies(verifier: str, challenge: str) -> bool:
    return bool(_VERIFIER.fullmatch(verifier)) and hmac.compare_digest(base64url(digest(verifier)), challenge)
