"""Who is answered. The requests here are never sent."""

import pytest
from starlette.requests import Request

from pipeline.web.guard import TOKEN_VARIABLE, Access
from pipeline.web.messages import Refusal

OWN = [
    {},
    {"host": "localhost:8000"},
    {"host": "LOCALHOST"},
    {"host": "[::1]:8000", "server": "::1"},
    {"origin": "http://127.0.0.1:8000"},
    {"origin": "http://localhost:8000"},
    {"host": "localhost:9000", "origin": "http://localhost:9000"},  # through the user's own SSH tunnel
]
STRANGERS = [
    {"server": "192.0.2.1"},
    {"http_version": "1.0"},
    *({"host": host} for host in ("site.example:8000", "127.0.0.1.example", "localhost.example", "0.0.0.0:8000", "")),
    *({"host": host} for host in ("192.0.2.1", "site.example@localhost", "localhost:port", "[::1")),
    {"host": "site.example:8000", "origin": "http://site.example:8000"},
    *({"origin": origin} for origin in ("https://site.example", "null", "", "http://localhost:3000", "file://")),
    {"origin": "http://localhost.example:8000"},
    *({name: "192.0.2.7"} for name in ("forwarded", "via", "x-real-ip", "cf-connecting-ip", "true-client-ip")),
    *({f"x-forwarded-{name}": "127.0.0.1"} for name in ("for", "host", "proto")),
]


def request(server="127.0.0.1", http_version="1.1", **headers):
    lines = [(name.encode(), value.encode()) for name, value in ({"host": "127.0.0.1:8000"} | headers).items()]
    return Request({"type": "http", "http_version": http_version, "headers": lines, "server": (server, 8000)})


def status(access, call):
    try:
        access.check(request(**call))
    except Refusal as refusal:
        assert refusal.status == 401 or TOKEN_VARIABLE in refusal.message
        return refusal.status
    return 200


@pytest.mark.parametrize("call", OWN + STRANGERS, ids=str)
def test_only_a_token_or_no_auth_lets_a_stranger_in(call):
    assert status(Access.of(None, False), call) == (200 if call in OWN else 403)
    assert status(Access.of(None, True), call) == 200
    assert status(Access.of("sesame", False), call) == 401
    assert status(Access.of("sesame", False), call | {"authorization": "Bearer sesame"}) == 200
