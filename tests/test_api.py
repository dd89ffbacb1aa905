"""The Python functions, as a program calls them."""

import gc
from concurrent.futures import ThreadPoolExecutor

import psutil

import pipeline


def test_calls_from_threads_leave_no_file_open():
    def call(minutes):
        return pipeline.extract(f"Bake for {minutes} minutes.", engine="rules")[0].cook_seconds_min

    call(1)
    gc.disable()  # which would close what was left
    try:
        before = psutil.Process().num_fds()
        with ThreadPoolExecutor(4) as threads:
            assert list(threads.map(call, range(1, 41))) == [60 * minutes for minutes in range(1, 41)]
        assert psutil.Process().num_fds() <= before
    finally:
        gc.enable()


def test_threads_share_one_engine():
    with ThreadPoolExecutor(3) as threads:
        rows = list(threads.map(pipeline.extract, ["Knead the dough for 5 minutes."] * 3))
    assert [row.measures[0].action.text for (row,) in rows] == ["Knead"] * 3
