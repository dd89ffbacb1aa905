"""Stored rows name the version of the rules, so the version must change whenever a result does.

After a change that is meant to alter results, run `python -m tests.measures.test_version` and commit what it writes.
"""

import hashlib
import json
import re
import tomllib
from dataclasses import asdict, replace
from pathlib import Path

from pipeline.measures import kitchen, select, version
from pipeline.measures.languages.wordlists import FOLDER

HERE = Path(__file__).parent
FIXED_SET, PINNED = HERE / "fixed_set.txt", HERE / "fixed_set.json"


def said_of(title, steps):
    """The selection, and the columns that follow from it where each cook time runs at the oven's last setting."""
    selection, measures, oven = select(steps, title), [], None
    for m in (p.measure for p in selection.proposals if p.keep):
        oven = len(measures) if m.role == "oven" else oven
        measures.append(replace(m, heat=oven) if m.role == "cook" else m)
    in_oven = {index for index, m in enumerate(measures) if m.heat is not None}
    return selection, kitchen.work_out(steps, selection.language, measures, in_oven, not selection.unread)


def results():
    """A digest of all that the rules say about each recipe of the set. Blank lines part the recipes."""
    recipes = [recipe.splitlines() for recipe in FIXED_SET.read_text("utf-8").strip().split("\n\n")]
    said = json.dumps([said_of(title, steps) for title, *steps in recipes], sort_keys=True, default=asdict)
    return hashlib.sha256(said.encode()).hexdigest()[:16]


def test_the_version_changes_when_results_do():
    pinned = json.loads(PINNED.read_text())
    assert (version.REVISION, results()) == (pinned["revision"], pinned["results"]), (
        "The rules give other results than their revision stands for. Run: python -m tests.measures.test_version"
    )


def digest_with(old, new):
    text = (FOLDER / "en.toml").read_text("utf-8")
    assert old in text
    return version.digest([tomllib.loads(text.replace(old, new))])


def test_a_lists_comments_and_layout_make_nothing_stale():
    assert digest_with("# English.", "# British and American.") == digest_with("", "")
    assert digest_with('"minus, negative"', '"""negative,\n  minus"""') == digest_with("", "")


def test_a_lists_words_do():
    assert digest_with('"minus, negative"', '"minus"') != digest_with("", "")


def pin():
    """Raise the revision if the results have changed, and note what it now stands for."""
    now, source = results(), Path(version.__file__)
    revision = version.REVISION + (now != json.loads(PINNED.read_text())["results"])
    source.write_text(re.sub(r"(?m)^REVISION = \d+", f"REVISION = {revision}", source.read_text("utf-8")), "utf-8")
    PINNED.write_text(json.dumps({"revision": revision, "results": now}) + "\n")
    print(f"The rules are at revision {revision}.")


if __name__ == "__main__":
    pin()
