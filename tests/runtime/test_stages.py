"""What the stages do for every task."""

import asyncio
import threading
from collections import Counter

import pytest

from pipeline.records import Record
from pipeline.runtime import stages
from pipeline.tasks.extract import Extract


def run(task, *records):
    return asyncio.run(stages.run(task, None, records, Counter())).to_pylist()


def test_a_record_whose_results_are_copied_keeps_its_own_declared_times():
    (item,) = stages.identify(
        Extract(), [Record("", 0, "", steps=("Serve.",), declared=("PT5M", None, "1 hr 10 mins"))]
    )
    item.known = True
    (row,) = stages.parse(Extract(), [item], (), Counter())
    assert [row[f"declared_{name}_seconds"] for name in ("prep", "cook", "total")] == [300, None, 4200]


@pytest.mark.parametrize("stage", ["select", "parse"])
def test_a_fault_of_ours_costs_one_record(stage):
    def faulty(self, record, *rest):
        return 1 / record.record and getattr(Extract, stage)(self, record, *rest)

    task = type("Faulty", (Extract,), {stage: faulty})()
    bad, good = run(task, *(Record("", n, "", steps=("Bake for 5 minutes.",)) for n in range(2)))
    assert (bad["status"], good["status"]) == ("error", "ok") and "ZeroDivisionError" in bad["error"]


@pytest.mark.parametrize(("repeats", "on_the_loop"), [(1, True), (2000, False)])
def test_a_large_input_is_worked_on_off_the_event_loop(repeats, on_the_loop):
    threads = set()

    class Watched(Extract):
        def select(self, record):
            threads.add(threading.current_thread())
            return super().select(record)

        def parse(self, *arguments):
            threads.add(threading.current_thread())
            return super().parse(*arguments)

    run(Watched(), Record("", 0, "", steps=("Stir the pot well. " * repeats,)))
    assert threads and (threading.main_thread() in threads) == on_the_loop
