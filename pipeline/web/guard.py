"""What a request must pass before it is read: the token, and the size limit."""

import hashlib
import hmac
import ipaddress
from dataclasses import dataclass

from starlette.requests import Request

from pipeline.web.messages import MAX_BODY_BYTES

TOKEN_VARIABLE = "RECIPE_MEASURES_TOKEN"


class Refusal(Exception):
    def __init__(self, status: int, message: str, field: str | None = None) -> None:
        self.status, self.message, self.field = status, message, field


@dataclass(frozen=True)
class Access:
    token_hash: bytes | None = None  # the token itself stays out of Serve's configuration and logs
    open_to_all: bool = False

    @classmethod
    def of(cls, token: str | None, open_to_all: bool) -> "Access":
        return cls(_hash(token) if token and not open_to_all else None, open_to_all)

    def check(self, request: Request) -> None:
        if self.token_hash:
            scheme, _, token = request.headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(_hash(token), self.token_hash):
                raise Refusal(401, "Send the header Authorization: Bearer TOKEN, with this server's token.")
        # Judged by the address that the call came in on, so that it holds however the proxy was configured.
        elif not self.open_to_all and not is_loopback((request.scope.get("server") or [""])[0]):
            raise Refusal(403, f"This server answers on loopback only, until its operator sets {TOKEN_VARIABLE}.")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


async def read_body(request: Request) -> bytes:
    too_large = Refusal(413, f"The body is larger than {MAX_BODY_BYTES >> 20} MiB; send less at once.", "body")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    return bytes(body)


def _hash(token: str) -> bytes:
    return hashlib.sha256(token.strip().encode()).digest()
