"""Real exports and real recipes. They are not part of the repository, so these tests skip without them."""

import io
import json
import re
import tarfile
from pathlib import Path

import pytest

from pipeline.records import ReadOptions
from pipeline.sources import read_records

DATA = Path(__file__).parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="needs the shared data")


def read(path, named=False):
    with path.open("rb") as stream:
        return list(read_records(stream, path.as_uri(), ReadOptions(), named))


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("jsonld/graph-steps.json", [8]),
        ("jsonld/graph-sections.json", [9]),
        ("jsonld/sections.json", [24]),
        ("jsonld/array-steps.json", [3]),
        ("jsonld/array-strings.json", [5]),
        ("jsonld/one-string.json", [4]),
        ("mealie/export-2021.zip", [10, 11, 3]),
        ("mealie/old-fashioned-beef-stew.json", [3]),
        ("mealie/api-recipe.json", [8]),
        ("nextcloud/Air Fryer Shrimp/recipe.json", [6]),
        ("nextcloud/Chicken Parmigiana/recipe.json", [3]),
        ("nextcloud/Skillet Shepherd's Pie/recipe.json", [8]),
        ("nextcloud/api-recipe.json", [10]),
        ("paprika/Air Fryer Cauliflower.paprikarecipes", [4]),
        ("paprika/Air Fryer Cauliflower.paprikarecipe", [4]),
        ("paprika/My Recipes.paprikarecipes", [1, 4, 7, 2, 7]),
        ("tandoor/export.zip", [1]),
        ("tandoor/api-recipe.json", [1]),
        ("README.md", []),
    ],
)
def test_step_counts(name, steps):
    records = read(DATA / "shapes" / name)
    assert [len(record.steps) for record in records] == steps
    assert all(record.title and not record.error for record in records)


def test_labelled_steps_come_through_unchanged():
    path = DATA / "corpus-train.jsonl"
    rows = map(json.loads, path.read_bytes().splitlines())
    assert [(record.id, list(record.steps)) for record in read(path)] == [(r["id"], r["directions"]) for r in rows]


def test_corpus_steps_change_only_where_they_hold_tags():
    path = DATA / "corpus.tar.xz"
    found = {record.source_uri.partition("!")[2]: list(record.steps) for record in read(path)}
    with tarfile.open(path, "r|xz") as archive:
        stored = {m.name: json.load(archive.extractfile(m))["directions"] for m in archive if m.name.endswith(".json")}
    assert found.keys() == stored.keys()
    assert {name for name in stored if found[name] != stored[name]} == {n for n in stored if "</" in str(stored[n])}


def test_further_formats():
    folder = DATA / "shapes" / "more"
    for case in json.loads((folder / "expected.json").read_bytes()):
        records = read(folder / case["file"], case["named"])
        assert [(r.title, len(r.steps)) for r in records] == [(h["recipe"], h["step_count"]) for h in case["holds"]]
        assert all(
            record.id == held.get("own_id", record.id) for record, held in zip(records, case["holds"], strict=True)
        )


def test_most_saved_pages_give_their_method():
    def words(steps):
        return set(re.findall(r"\w+", " ".join(steps).lower()))

    with tarfile.open(DATA / "pages.tar.xz") as archive:
        files = {Path(member.name).name: archive.extractfile(member).read() for member in archive if member.isfile()}
    right = 0
    for name, steps in json.loads(files["expected.json"]).items():
        records = read_records(io.BytesIO(files[name]), name, ReadOptions())
        wanted, found = words(steps), words(step for record in records for step in record.steps)
        right += len(wanted & found) > max(0.9 * len(wanted), 0.8 * len(found))
    assert right >= 43
