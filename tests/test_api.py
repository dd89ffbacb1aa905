"""The Python functions, as a program calls them."""

import gc
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import pipeline
from pipeline.errors import UsageError
from tests.support.processes import ROOT, Tree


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


def test_rescale_rewrites_a_recipes_steps():
    (recipe,) = pipeline.extract("Bake at 375°F for an hour.", engine="rules")
    assert pipeline.rescale(recipe, "celsius") == ["Bake at 190°C for an hour."]
    with pytest.raises(UsageError, match="kelvin"):
        pipeline.rescale(recipe, "kelvin")


def test_a_filled_dataset_keeps_its_own_columns_and_is_cut_into_even_parcels(ray_cluster):
    """Its texts are blank, so that no model is loaded."""
    script = f"""
import pipeline, pyarrow, ray
from pipeline.cluster import connection

given = [{{"id": n, "input_id": -n, "text": " ", "status": [n], "shop": {{"at": n / 2}}}} for n in range(40)]
with connection.connect({ray_cluster.address!r}):
    blocks = [pyarrow.Table.from_pylist(part) for part in (given[:20], *([row] for row in given[20:]))]
    filled = pipeline.fill_dataset(ray.data.from_arrow(blocks), ["city"]).materialize()
    rows, sizes = filled.take_all(), [len(block["id"]) for block in filled.iter_batches(batch_size=None)]
assert len(sizes) <= 7 and max(sizes) < 16, sizes  # parcels of 8, from one block of 20 and from 20 of one
names = {{"id": "input_input_id", "input_id": "input_id", "text": "text", "status": "input_status", "shop": "shop"}}
rows.sort(key=lambda row: int(row["id"]))
assert [{{old: row[new] for old, new in names.items()}} for row in rows] == given, rows[0]
assert all(row["values"] == {{"city": None}} for row in rows)
"""
    with Tree(sys.executable, "-c", script, cwd=ROOT) as program:
        program.finish()


def test_a_steps_field_that_no_record_has_is_refused():
    usual, own = {"directions": ["Bake 5 minutes."]}, {"how": ["Bake 6 minutes."]}
    with pytest.raises(UsageError, match="'how'"):
        pipeline.extract([usual], steps_field="how", engine="rules")
    assert pipeline.extract([usual, own], steps_field="how", engine="rules")[1].cook_seconds_min == 360
