"""Who may call: the holder of the token or, where there is none, a program or our own page on this machine."""

import hashlib
import hmac
import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.requests import Request

from pipeline.web.messages import Refusal

TOKEN_VARIABLE = "RECIPE_MEASURES_TOKEN"

# What proxies, tunnels and CDNs add to a call that they pass on.
_PROXY_HEADER = re.compile(r"forwarded|^via$|^cdn-loop$|(real|client|connecting)-ip|^x-(original|envoy)-|^tailscale-")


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
        elif not self.open_to_all and (sign := _sign_of_a_stranger(request)):
            raise Refusal(
                403,
                f"This call {sign}. With no token, the server answers only direct calls from its own machine: "
                f"set a token in {TOKEN_VARIABLE} where it starts.",
            )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _sign_of_a_stranger(request: Request) -> str | None:
    # The address that the call came in on holds however Ray's proxy was configured.
    if not is_loopback((request.scope.get("server") or [""])[0]):
        return "did not come over loopback"
    if header := next(filter(_PROXY_HEADER.search, request.headers), None):
        return f"came through a proxy (it has the header {header})"
    if request.scope.get("http_version") == "1.0":  # the only trace that nginx leaves with its defaults
        return "uses HTTP/1.0, as proxies do"
    # A site can point its own name at 127.0.0.1, and its page then shares an origin with this server.
    ports = [_local_port(f"http://{host}") for host in request.headers.getlist("host")]
    if None in ports:
        return "names another machine as its Host"
    if any(_local_port(origin) not in ports for origin in request.headers.getlist("origin")):
        return "came from another site's page (see its Origin)"
    return None


def _local_port(origin: str) -> int | None:
    """None unless this is plain HTTP on loopback."""
    try:
        parts = urlsplit(origin)
        is_local = parts.scheme == "http" and parts.username is None and is_loopback(parts.hostname or "")
        return (parts.port or 80) if is_local else None
    except ValueError:
        return None


def _hash(token: str) -> bytes:
    return hashlib.sha256(token.strip().encode()).digest()
