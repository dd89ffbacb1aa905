"""The endpoint, over HTTP."""

import json
import re
import select
import socket

import httpx
import jsonschema
import pytest

from pipeline.web.app import TEXTS_AT_ONCE
from pipeline.web.intake import HELD
from pipeline.web.messages import MAX_BODY_BYTES
from tests.support.processes import ROOT, wait_for
from tests.support.samples import recipes

RECIPE = {"id": "r1", "title": "Roast", "directions": ["Heat the oven to 200°C.", "Roast for 25 to 30 minutes."]}
SCHEMA_ORG = {
    "@type": "Recipe",
    "recipeInstructions": [{"@type": "HowToStep", "text": s} for s in RECIPE["directions"]],
}


@pytest.fixture(scope="module")
def client(endpoint):
    with httpx.Client(base_url=endpoint, timeout=240, limits=httpx.Limits(max_connections=None)) as session:
        yield session


@pytest.mark.parametrize("body", [{"json": RECIPE}, {"json": SCHEMA_ORG}, {"content": "\n".join(RECIPE["directions"])}])
def test_one_recipe_in_any_shape_gives_its_row(client, body):
    row = client.post("/v1/extract", **body).raise_for_status().json()
    assert (row["steps"], row["oven_celsius"], row["cook_seconds_max"]) == (RECIPE["directions"], 200, 1800)


@pytest.mark.parametrize(
    ("encoding", "declared"), [("cp1252", ""), ("utf-16", ""), ("mac-roman", "; charset=macintosh")]
)
def test_text_is_decoded_as_a_file_is(client, encoding, declared):
    body, headers = "\n".join(RECIPE["directions"]).encode(encoding), {"Content-Type": f"text/plain{declared}"}
    assert client.post("/v1/extract", content=body, headers=headers).json()["steps"] == RECIPE["directions"]
    assert (
        client.post("/v1/extract", content=body, headers={"Content-Type": "text/plain; charset=x"}).status_code == 400
    )


def test_a_list_gives_a_list_with_errors_in_place(client):
    found = client.post("/v1/extract", json=[RECIPE, 7]).json()
    assert [row["status"] for row in found] == ["ok", "error"]


def test_a_path_is_only_text(client):
    path = str(ROOT / "examples/recipes")
    assert client.post("/v1/extract", content=path).json()["steps"] == [path]


@pytest.mark.parametrize(
    ("route", "body", "status", "field"),
    [
        ("extract", b"", 400, "body"),
        ("extract", b'{"directions": [', 400, "body"),
        ("extract", b"[" * 100_000, 400, "body"),
        ("extract", b"\xff\xfe\xfd", 400, "body"),
        ("extract", b'{"title": "Soup", "directions": 5}', 422, "directions"),
        ("extract", b'{"title": "Soup", "method": true}', 422, "method"),
        ("extract", json.dumps([RECIPE] * 257).encode(), 413, "body"),
        ("fill", b'{"text": "Oslo"}', 422, "keys"),
        ("fill", b'{"text": "Oslo", "keys": ["a:colour"]}', 422, "keys"),
        ("fill", b'{"text": "Oslo", "keys": ["a"], "schema": {}}', 422, "keys"),
        ("fill", b'{"text": "Oslo", "schema": {"type": "object"}}', 422, "schema"),
        ("fill", b'{"text": "Oslo", "keys": ["a"], "examples": [{}]}', 422, "examples"),
        ("generate", b'{"prompt": "Hi", "top_p": 3}', 422, "top_p"),
        ("generate", b'{"prompt": "Hi", "stop": [""]}', 422, "stop"),
        ("generate", b'{"prompt": "Hi", "model": "other"}', 422, "model"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_refused_by_field(client, route, body, status, field):
    reply = client.post(f"/v1/{route}", content=body)
    assert (reply.status_code, reply.json()["field"]) == (status, field)
    assert reply.json()["message"]


def post_raw(client, route, headers, body):
    link = socket.create_connection((client.base_url.host, client.base_url.port), timeout=120)
    link.sendall(f"POST {route} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n\r\n".encode() + body)
    return link


@pytest.mark.parametrize("chunked", [False, True])
def test_a_huge_body_is_refused_before_it_has_been_sent(client, chunked):
    start = b"%x\r\n" % 10**9 + b"x" * (MAX_BODY_BYTES + 1) if chunked else b"x"
    with post_raw(
        client, "/v1/extract", "Transfer-Encoding: chunked" if chunked else f"Content-Length: {10**9}", start
    ) as link:
        assert link.recv(12) == b"HTTP/1.1 413"


def test_fill_and_generate_answer(client):
    filled = client.post("/v1/fill", json={"id": "m1", "text": "See you in Oslo.", "keys": ["city"], "grounded": True})
    assert (filled.json()["id"], filled.json()["values"]) == ("m1", {"city": "Oslo"})
    generated = client.post("/v1/generate", json={"prompt": "one, two, three,", "temperature": 0, "stop": [","]})
    assert (generated.json()["text"], generated.json()["finish_reason"]) == (" four", "stop")


@pytest.mark.parametrize("field", ["schema", "keys"])
def test_fill_takes_a_json_schema(client, field):
    schema = {"type": "object", "properties": {"city": {"type": "string"}}}
    reply = client.post("/v1/fill", json={"text": "See you in Oslo.", field: schema})
    assert reply.raise_for_status().json()["values"] == {"city": "Oslo"}


def metric(client, name):
    found = re.search(rf"^recipe_measures_{re.escape(name)} (\S+)", client.get("/metrics").text, re.MULTILINE)
    return float(found[1]) if found else 0


def test_overload_is_refused_and_callers_that_hang_up_free_their_work(client):
    endless = json.dumps({"prompt": "ha " * 20, "temperature": 0, "max_new_tokens": 2048}).encode()
    short = {"prompt": "one, two,", "max_new_tokens": 1}
    client.post("/v1/generate", json=short).raise_for_status()
    before = metric(client, 'tokens_total{kind="generated"}')
    links = [post_raw(client, "/v1/generate", f"Content-Length: {len(endless)}", endless) for _ in range(200)]
    answered = wait_for(lambda: len(ready := select.select(links, [], [], 0)[0]) >= 150 and ready)
    refusals = [link.recv(4096).lower() for link in answered]
    assert all(reply.startswith(b"http/1.1 503") and b"retry-after: 1" in reply for reply in refusals)
    for link in links:
        link.close()
    wait_for(lambda: client.post("/v1/generate", json=short).status_code == 200)
    wait_for(lambda: metric(client, 'requests_total{route="/v1/generate",status="499"}') >= TEXTS_AT_ONCE)
    assert metric(client, 'tokens_total{kind="generated"}') - before < 2048  # none of them ran to its end


def test_metrics_and_openapi_describe_the_service(client):
    name = 'requests_total{route="/v1/extract",status="200"}'
    before = metric(client, name)
    client.post("/v1/extract", json=recipes(5, seed=77))
    assert metric(client, name) == before + 1
    assert metric(client, 'tokens_total{kind="prompt"}') > 0
    assert metric(client, 'request_seconds_count{route="/v1/extract"}') > before
    assert "recipe_measures_dropped_quotes_total" in client.get("/metrics").text
    api = client.get("/openapi.json").json()
    assert all("requestBody" in api["paths"][f"/v1/{route}"]["post"] for route in ("extract", "fill", "generate"))
    assert "seconds_min" in api["components"]["schemas"]["Measure"]["properties"]


def test_replies_hold_what_openapi_describes(client):
    api = client.get("/openapi.json").json()
    calls = {
        "Recipe": client.post("/v1/extract", json=RECIPE),
        "PlannedRecipe": client.post("/v1/extract", json=RECIPE, headers={"Prefer": "plan"}),
        "FilledRow": client.post("/v1/fill", json={"text": "See you in Oslo.", "keys": ["city"]}),
        "GeneratedRow": client.post("/v1/generate", json={"prompt": "one,", "max_new_tokens": 1}),
    }
    for name, reply in calls.items():
        jsonschema.validate(reply.json(), api | {"$ref": f"#/components/schemas/{name}"})
        assert set(reply.json()) == set(api["components"]["schemas"][name]["required"])
        assert reply.json()["kept"] == {}


@pytest.mark.parametrize(
    "headers", [{"Host": "recipes.example"}, {"Origin": "https://site.example"}, {"X-Forwarded-For": "192.0.2.7"}]
)
def test_with_no_token_a_call_from_elsewhere_is_told_to_set_one(client, headers):
    reply = client.post("/v1/extract", json=RECIPE, headers=headers)
    assert reply.status_code == 403 and "RECIPE_MEASURES_TOKEN" in reply.json()["message"]
    assert client.get("/healthz", headers=headers).status_code == 200


def test_stalled_connections_block_nobody_and_are_closed(client):
    links = [post_raw(client, "/v1/extract", "Content-Length: 100", b"{") for _ in range(3 * HELD)]
    assert client.get("/healthz").status_code == 200
    assert client.post("/v1/extract", json=RECIPE).status_code == 200
    for link in links:
        with link, link.makefile("rb") as reply:
            assert reply.read().startswith(b"HTTP/1.1 408")
