"""The routes' queues, in this process, over a service that works only when it is let."""

import asyncio
import threading
import time

import httpx
import pyarrow as pa
import pytest

from pipeline.store.schema import RECIPES
from pipeline.web import intake, routes
from pipeline.web.guard import Access

SMALL, LARGE = b"Bake.", b"Bake. " * intake.LARGE_BYTES


class Held:
    def __init__(self):
        self.at_work, self.let = 0, asyncio.Event()

    def is_ready(self):
        return True

    def observe(self, *_):
        pass

    async def extract(self, records):
        if records[0].steps != ("Serve.",):
            self.at_work += 1
            await self.let.wait()
        return pa.Table.from_pylist([{"kept": [("site", "ours")]}], RECIPES)


def run(scenario):
    async def main():
        service = Held()
        transport = httpx.ASGITransport(routes.build_api(service, Access()))
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1:8000") as client:
            await scenario(service, client, lambda body: asyncio.create_task(client.post("/v1/extract", content=body)))

    asyncio.run(main())


@pytest.mark.parametrize(("body", "at_once"), [(SMALL, intake.AT_ONCE), (LARGE, intake.LARGE_AT_ONCE)], ids=["s", "l"])
def test_a_full_queue_refuses_its_own_kind_only(body, at_once, monkeypatch):
    monkeypatch.setattr(intake, "HELD", at_once + 2)

    async def scenario(service, client, post):
        calls = [post(body) for _ in range(intake.HELD + 1)]
        (refused,), admitted = await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)
        assert (refused.result().status_code, refused.result().headers["retry-after"]) == (503, "1")
        while service.at_work < at_once:
            await asyncio.sleep(0.001)
        assert (await client.get("/healthz")).status_code == 200
        other_kind = b"Serve." + b" " * (0 if body is LARGE else intake.LARGE_BYTES)
        assert (await post(other_kind)).json()["kept"] == {"site": "ours"}
        assert service.at_work == at_once

        admitted.pop().cancel()  # a caller that hangs up frees its place
        service.let.set()
        assert {reply.status_code for reply in await asyncio.gather(*admitted, post(body))} == {200}

    run(scenario)


@pytest.mark.parametrize("stage", ["records_from_value", "as_json"])
def test_a_small_request_is_answered_while_a_large_one_is_read_or_written(stage, monkeypatch):
    real, began, go_on = getattr(routes, stage), threading.Event(), threading.Event()

    def slow_at_first(*arguments):
        if not began.is_set():
            began.set()
            assert go_on.wait(60), "the event loop was held"
        return real(*arguments)

    async def scenario(service, client, post):
        service.let.set()
        large = post(LARGE)
        await asyncio.to_thread(began.wait)
        assert (await post(SMALL)).status_code == 200
        go_on.set()
        assert (await large).status_code == 200

    monkeypatch.setattr(routes, stage, slow_at_first)
    run(scenario)


def test_a_body_that_trickles_runs_out_of_time(monkeypatch):
    async def trickle():
        while True:
            yield b" "
            await asyncio.sleep(0.005)

    async def scenario(service, client, post):
        assert (await post(trickle())).status_code == 408

    monkeypatch.setattr(intake, "BODY_SECONDS", 0.05)
    run(scenario)


def test_time_that_the_server_spends_on_others_is_not_held_against_a_body(monkeypatch):
    async def behind_other_work():
        for _ in range(5):
            time.sleep(2 * intake.BODY_SECONDS)  # holds the event loop, as a crowd of small requests does
            await asyncio.sleep(0)
        yield b"Serve."

    async def scenario(service, client, post):
        assert (await post(behind_other_work())).status_code == 200

    monkeypatch.setattr(intake, "BODY_SECONDS", 0.02)
    run(scenario)


def test_unfinished_bodies_take_bounded_memory_and_leave_room_for_small_ones(monkeypatch):
    async def scenario(service, client, post):
        sent, finish = asyncio.Event(), asyncio.Event()

        async def stall():
            yield LARGE
            sent.set()
            await finish.wait()

        service.let.set()
        stalled = post(stall())
        await sent.wait()
        assert [(await post(body)).status_code for body in (LARGE, SMALL)] == [503, 200]
        finish.set()
        assert [(await stalled).status_code, (await post(LARGE)).status_code] == [200, 200]

    monkeypatch.setattr(intake, "ARRIVING_BYTES", len(LARGE))
    monkeypatch.setattr(intake, "BODY_SECONDS", 600)
    run(scenario)
