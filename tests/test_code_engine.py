import json
import os
import subprocess
import sys

import pytest

from tests.support.processes import ROOT
from tests.support.samples import SMALL_MODEL

STEPS = ["Heat the oven to 350°F. Slice the pears.", "Cook over low heat for 5 minutes, then rest for 1 hour."]


@pytest.fixture
def run(tmp_path):
    for name, content in (("b", json.dumps({"directions": STEPS})), ("a", "{"), ("c", '{"directions": ["Serve."]}')):
        (tmp_path / f"{name}.json").write_text(content)
    (tmp_path / "list").write_text("\n\n".join(f"{tmp_path}/{name}.json" for name in ("b", "a", "gone", "c", "b")))

    def call(*options, model=SMALL_MODEL, status=0):
        env = {"OUTPUT_DIR": str(tmp_path / "output"), "CE_TASK_INDEX": "3", "MODEL_NAME": model}
        command = [sys.executable, ROOT / "jobs/code_engine.py", tmp_path / "list", *options]
        done = subprocess.run(command, env=os.environ | env, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        if status:
            return done.stderr
        (line,) = (tmp_path / "output/inferencing_vllm_task-3.jsonl").read_text().splitlines()
        assert all(timing in done.stdout for timing in ("Model start: ", "Inference: ", "Writing: "))
        return json.loads(line), done.stdout

    return call


def test_the_stand_in_keeps_the_scripts_file_and_order(run):
    entries, _ = run(model="")
    assert entries[0]["measures"][2]["action"]["text"] == "Cook"
    assert ["error" in entry for entry in entries] == [False, True, True, False, False]
    assert entries[0] == entries[4] and len(entries[0]["measures"]) == 4
    assert entries[0]["input"].startswith("User: ")
    assert entries[0]["input"].endswith(f"\nRecipe:\n{' '.join(STEPS)}\n\nAssistant:")
    assert entries[0]["output"] == "temperature=350°F, duration=none\ntemperature=low heat, duration=5 minutes; 1 hour"


def test_model_name_is_used_without_raw_too(run):
    assert "./absent holds no model" in run(model="./absent", status=1)


def test_raw_sends_the_template_to_the_named_model(run, tmp_path):
    (tmp_path / "template").write_text("{recipe} {these braces are text}\nThe first step is to")
    entries, _ = run("--raw", "--engine", "transformers", "--prompt-template", tmp_path / "template")
    assert entries[3]["input"] == "Serve. {these braces are text}\nThe first step is to"
    assert list(entries[3]) == ["input", "output"] and entries[3]["output"]
