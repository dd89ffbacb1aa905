"""What a record carries beside its steps: its id, its link, its declared times and the fields to keep."""

import datetime
import json

import numpy as np
import pandas as pd
import pytest

from pipeline.records import ReadOptions
from pipeline.sources import records_from_value
from tests.support.readers import LINE, RECIPE, STEPS, assert_outcomes, outcomes, parquet, read


def parsed(value, **options):
    return records_from_value(value, "request", ReadOptions(**options))


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://ann:secret@x.test/a?b=c", "https://x.test/a?b=c"),
        ("HTTP://token@x.test:8080/", "HTTP://x.test:8080/"),
        ("https://ann@mail.test:se@cret@x.test/", "https://x.test/"),
        ("https://ann:se/cr#et@x.test/a", "https://x.test/a"),
        ("//ann:secret@x.test/a", "//x.test/a"),
        ("ann:secret@x.test/a", "x.test/a"),
        ("https://x.test/@ann/tart", "https://x.test/@ann/tart"),
        ("https://x.test:8080/?by=ann@mail.test", "https://x.test:8080/?by=ann@mail.test"),
    ],
)
def test_a_link_loses_its_credentials(url, shown):
    assert read({**RECIPE, "url": url})[0].url == shown


def test_values_from_numpy_and_pandas():
    frame = pd.DataFrame({"id": [7], "steps": [np.array(STEPS)], "title": [pd.NA], "cook_time": [np.float32(20)]})
    for value in (frame.to_dict("records"), [frame.iloc[0]], {"id": np.int64(7), "steps": pd.Series(STEPS)}):
        assert [(record.id, record.steps, record.title) for record in parsed(value)] == [("7", STEPS, None)]
    assert parsed([frame.iloc[0]])[0].declared == (None, "20", None)


@pytest.mark.parametrize(
    ("fields", "declared"),
    [
        ({"prepTime": "PT15M", "Cook Time": "1 hr", "total_time": 75}, ("PT15M", "1 hr", "75")),
        ({"preparationMinutes": -1, "cookingMinutes": None, "readyInMinutes": 55}, (None, None, "55")),
        ({"duration": 15, "cookingDuration": 35}, ("15", "35", None)),
        ({"working_time": 10, "waiting_time": 0}, ("10", None, None)),
        (
            {"cookTime": None, "performTime": "20 minutes", "time": "1 h", "totalTime": "2 h"},
            (None, "20 minutes", "2 h"),
        ),
        ({"Prep time (min)": "5", "cook_time_seconds": 90, "Total hours": 1.5}, ("5", "90 seconds", "1.5 hours")),
        ({"times": {"prep": 5, "cooking time": "1 h", "total": 65}}, ("5", "1 h", "65")),
        ({"cookTime": datetime.timedelta(minutes=2)}, (None, "120 seconds", None)),
        ({"preparation": "Chop.", "total": 12, "cook": "", "minutes": 30}, (None, None, "30")),
    ],
)
def test_declared_times(fields, declared):
    assert parsed({**RECIPE, **fields})[0].declared == declared


ROW = {"id": "1", "SKU": "007", "Shelf Mark": " a,b ", "ingredients": "egg", "cook_time": "20", "steps": "Boil."}


@pytest.mark.parametrize("wants_text", [False, True])
@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.json", json.dumps(ROW)),
        ("a.csv", ",".join(ROW) + "\n" + ",".join(f'"{cell}"' for cell in ROW.values())),
        ("a.parquet", parquet([ROW])),
    ],
    ids=["json", "csv", "parquet"],
)
def test_the_id_field_and_kept_fields(name, data, wants_text):
    (record,) = read(data, name, id_field="sku", keep=("shelf_mark", "ingredients", "price"), wants_text=wants_text)
    assert (record.id, record.own_id, record.lacks) == ("007", True, ("price",))
    assert record.kept == (("shelf_mark", " a,b "), ("ingredients", "egg"), ("price", None))
    assert record.declared == (None, None if wants_text else "20", None)


def test_kept_values_are_text():
    fields = {"a": 4.0, "b": True, "c": ["x", "é"], "d": {"k": 1}, "e": None}
    assert dict(read(RECIPE | fields, keep=tuple(fields))[0].kept) == {
        "a": "4",
        "b": "true",
        "c": '["x", "é"]',
        "d": '{"k": 1}',
        "e": None,
    }


def test_a_record_says_which_named_fields_it_lacks():
    records = read([{**RECIPE, "id": 1}, {"sku": "", "how": STEPS}], id_field="sku", steps_field="how")
    assert outcomes(records) == ["ok", "ok"]
    assert [(r.id, r.own_id, r.lacks) for r in records] == [("a#0", False, ("sku", "how")), ("a#1", False, ("sku",))]
    assert_outcomes(parsed([RECIPE, {**RECIPE, "sku": 4}], id_field="sku"), ["'sku'", "ok"])


def test_a_record_knows_its_line():
    assert [record.place for record in read("steps\nBoil.\n\nPour.", "a.csv")] == ["line 2", "line 4"]
    assert [record.place for record in read(f"{LINE}\n\n{LINE}", "a.jsonl")] == ["line 1", "line 3"]
