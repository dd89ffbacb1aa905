"""The three ways to give labels."""

import json

import pytest

from pipeline.errors import UsageError
from pipeline.measures import LANGUAGES
from pipeline.records import Record
from pipeline.tuning.labels import read_labels
from tests.support.processes import ROOT

STEPS = ["Heat the oven to 200°C.", "Roast the squash 35 minutes, until soft."]
HEAT = {"step": 0, "start": 17, "end": 22, "kind": "temperature", "role": "oven", "low": 200, "high": 200}
TIME = {"step": 1, "start": 17, "end": 27, "kind": "duration", "role": "cook", "low": 2100, "high": 2100}
LINKS = {"action": [0, 5], "food": [10, 16], "until": [29, 39], "flags": ["meanwhile"]}
FILES = {
    "a.jsonl": json.dumps({"directions": STEPS, "measures": [TIME | LINKS | {"heat": 1}, HEAT]}),
    "en.txt": "= Squash\nHeat the oven to [200°C|oven|200C].\n"
    "Roast the squash [35 minutes|cook|35m|Roast|squash|until soft|200°C|meanwhile], until soft.",
    "a.tsv": "id\tstep\tstart\tend\trole\tlevel\taction\tfood\tuntil\theat\tflags\na\t0\t17\t22\toven\t\t\t\t\t\t\n"
    "a\t1\t17\t27\tcook\t\t0:5\t10:16\t29:39\t0:17\tmeanwhile\n",
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_says_the_same(tmp_path, name):
    (tmp_path / name).write_text(FILES[name], encoding="utf-8")
    (recipe,) = read_labels(tmp_path / name, {"a": Record("", 0, "a", steps=tuple(STEPS))})
    heat, time = recipe.labels
    assert (list(recipe.record.steps), recipe.exhaustive, heat.text, heat.links) == (STEPS, True, "200°C", {})
    assert time.links == {"action": (0, 5), "food": (10, 16), "until": (29, 39), "heat": 0}
    assert (time.in_oven, time.flags) == (True, ("meanwhile",))


def test_labels_without_timers_leave_them_unknown(tmp_path):
    (tmp_path / "en.txt").write_text("Rest [5 minutes|wait|5m].\nBake [1 hour|cook|1h].\n")
    assert [(r.labels[0].links, r.labels[0].flags) for r in read_labels(tmp_path / "en.txt")] == [({}, None)] * 2


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("en.txt", "Bake [1 hour|cook|1h|Roast|-|-|-].", "line 1.*'Roast'"),
        ("en.txt", "Bake [1 hour|cook|1h|Bake|-|-|200°C].", "the heat '200°C'"),
        ("a.jsonl", json.dumps({"directions": STEPS, "measures": [TIME | {"heat": 0}]}), "index of a temperature"),
        ("a.jsonl", json.dumps({"directions": STEPS, "measures": [TIME | {"food": [3, 99]}]}), "within its step"),
    ],
)
def test_a_wrong_label_is_named(tmp_path, name, content, words):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(UsageError, match=words):
        read_labels(tmp_path / name)


def test_our_own_recipes_can_be_read():
    files = sorted(ROOT.glob("training/recipes/*.txt"))
    timers = [sum(bool(label.links) for r in read_labels(file) for label in r.labels) for file in files]
    assert tuple(file.stem for file in files) == LANGUAGES and min(timers) >= 50
