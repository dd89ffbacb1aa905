"""What the driver holds and does as the input grows."""

import gc
import pickle
import sys
import tracemalloc

import pytest

from pipeline.benchmarks import driver
from pipeline.errors import StorageError
from pipeline.scratch import DiskDict
from pipeline.sources.fetch import make_groups
from pipeline.sources.listing import list_inputs
from pipeline.store import output, reuse
from pipeline.store.parts import Part
from pipeline.tasks.task import digest
from tests.support.jobs import extract
from tests.support.processes import ROOT, Tree


@pytest.fixture
def sample(folder, tmp_path, monkeypatch):
    extract(folder, tmp_path / "sample")
    monkeypatch.setattr(output, "PART_ROWS", 1000)
    return tmp_path / "sample"


def test_nothing_is_kept_in_memory_for_a_file_that_is_done(sample, tmp_path, monkeypatch):
    held, close = {}, output.Shelf.close

    def closing(shelf):
        gc.collect()  # which also empties Python's lists of free objects
        held.setdefault(shelf.root, []).append(tracemalloc.get_traced_memory()[0])
        close(shelf)

    driver.measure(sample, tmp_path / "imports", 1, 1, False)
    monkeypatch.setattr(output.Shelf, "close", closing)
    for files in (500, 500, 2000, 2000):
        tracemalloc.start()
        try:
            driver.measure(sample, tmp_path / str(files), files, 1, False)
        finally:
            tracemalloc.stop()
    first_run, rerun = ((many - few) / 1500 for few, many in zip(*held.values(), strict=True))
    assert first_run < 50 and rerun < 50


def test_the_groups_that_wait_in_ray_are_small(monkeypatch):
    monkeypatch.setattr("pipeline.filesystem.buckets.connect", lambda scheme: driver.Bucket(1500))
    sources = list(list_inputs([driver.FOLDER]).sources.values())
    packed = [pickle.dumps(group) for group in make_groups(sources)]
    assert [source for group in packed for source in pickle.loads(group)] == sources
    assert sum(map(len, packed)) < 60 * 1500


def test_few_rows_are_written_twice_when_they_come_fast(sample, out, monkeypatch):
    driver.measure(sample, out, 1, 400, False)  # leaves a part that is not full
    written, encode = [], Part.encode
    monkeypatch.setattr(
        Part, "encode", lambda part, rows, *rest: written.append(len(rows)) or encode(part, rows, *rest)
    )
    monkeypatch.setattr(driver, "FOLDER", f"{driver.FOLDER}-2")
    monkeypatch.setattr(driver, "PARCEL", 100)
    monkeypatch.setattr("pipeline.batch.run.time.monotonic", lambda: 0.0)
    driver.measure(sample, out, 1, 3600, False)
    assert written == [1000] * 4


def test_a_full_disk_for_the_list_of_files_is_a_plain_error():
    files = DiskDict()
    files._table.ask("PRAGMA max_page_count = 2")
    with pytest.raises(StorageError, match="TMPDIR"):
        files["a"] = "long" * 10_000


def test_only_the_very_fingerprint_is_known():
    stored = ["0" * 32, "ab" * 15 + "00", None, "f" * 32, digest("a")]
    known = reuse.index_of([stored[:3], [], stored[3:]], 5)
    near = ["0" * 31 + "1", "ab" * 15 + "01", "ab" * 14 + "0000", "f" * 31 + "e", digest("b")]
    assert reuse.contains(known, stored + near) == [True, True, False, True, True] + [False] * 5


def test_the_workers_of_a_node_share_one_copy_of_the_fingerprints(ray_cluster):
    script = f"""
from pipeline.batch import flow, operators, parcels
from pipeline.cluster import connection, pool
from pipeline.runtime.resolve import make_task
from pipeline.settings import Settings
from pipeline.store.reuse import index_of
import ray

def select(block, task, known, select=operators.select):
    assert len(known) == 20_000 and not known.flags.writeable  # as Ray gives what lies in its object store
    yield from select(block, task, known)

operators.select, settings = select, Settings.of(task="extract", engine="rules")
known = index_of([[f"{{n:032x}}" for n in range(20_000)]], 20_000)
with connection.connect({ray_cluster.address!r}) as nodes:
    planned = pool.plan_pool(settings.engine_options, None, nodes)
    empty = ray.data.from_arrow(operators.pack(parcels.Parcel()))
    assert len(flow.process(empty, known, make_task(settings, None), None, planned, nodes).take_all()) == 1
"""
    with Tree(sys.executable, "-c", script, cwd=ROOT) as program:
        program.finish()
