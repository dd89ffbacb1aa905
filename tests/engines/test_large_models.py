"""Models that are spread out, stored elsewhere, loaded already, or bring code."""

import json
import shutil
import subprocess
import sys

import pytest

import pipeline
from pipeline.errors import UsageError
from pipeline.model.locate import fetch, find_named
from pipeline.records import Record
from pipeline.runtime.runner import Runner
from pipeline.settings import GENERAL_MODEL, Settings
from tests.support.processes import COMMAND, Tree, run, wait_for
from tests.support.samples import SMALL_MODEL

COUNTING = "one, two, three, four, five,"


def test_one_vllm_engine_runs_on_two_ranks(vllm):
    options = ["--tensor-parallel", "2", "--model", GENERAL_MODEL, "--temperature", "0", "--max-new-tokens", "4"]
    feed = f"import subprocess, sys; print(subprocess.check_output(sys.argv[1:], input=b'{COUNTING}'))"
    with Tree(sys.executable, "-c", feed, *COMMAND, "generate", "-", *options) as command:
        command.until(lambda: len(command.members("VLLM::Worker_TP")) == 2)
        assert " six, seven," in command.finish()
        wait_for(lambda: not command.members())


def test_a_memory_cap_sends_part_of_the_model_to_disk():
    settings = Settings(
        "generate", model=SMALL_MODEL, device_map="auto", max_memory="300MB", temperature=0, max_new_tokens=4
    )
    with Runner(settings) as runner:
        assert set(runner.engine.backend.model.hf_device_map.values()) == {"cpu", "disk"}
        assert runner.run([Record("", 0, "", text=COUNTING)])["text"].to_pylist() == [" six, seven,"]


def test_a_loaded_model_can_be_passed_in():
    from transformers import AutoModelForCausalLM, AutoTokenizer

    folder = fetch(find_named(SMALL_MODEL))
    loaded = {"model": AutoModelForCausalLM.from_pretrained(folder), "tokenizer": AutoTokenizer.from_pretrained(folder)}
    (row,) = pipeline.generate(COUNTING, temperature=0, stop=",", **loaded)
    assert (row.text, row.finish_reason) == (" six", "stop")


def test_a_models_own_code_runs_only_by_flag(tmp_path):
    folder, witness = tmp_path / "model", tmp_path / "ran"
    shutil.copytree(fetch(find_named(SMALL_MODEL)), folder)
    (folder / "own.py").write_text(
        f"from transformers import LlamaConfig, LlamaForCausalLM\nopen({str(witness)!r}, 'w').close()\n"
        "class Config(LlamaConfig):\n    model_type = 'own'\n"
        "class Own(LlamaForCausalLM):\n    config_class = Config\n"
    )
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Own"}}
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | own))
    with pytest.raises(UsageError, match="--trust-remote-code"):
        Runner(Settings("generate", model=str(folder)))
    assert not witness.exists()
    options = ["--model", folder, "--trust-remote-code", "--temperature", "0", "--stop", ","]
    done = run("generate", "-", *options, input=COUNTING, env={"HF_MODULES_CACHE": str(tmp_path / "modules")})
    assert done.stdout == " six\n" and witness.exists()


def test_a_single_prompt_needs_no_ray():
    code = "import sys; from pipeline.cli.main import main; main(sys.argv[1:]); assert 'ray' not in sys.modules"
    command = [sys.executable, "-c", code, "generate", "-", "--model", SMALL_MODEL, "--top-k", "1", "--stop", ","]
    assert subprocess.run(command, input=COUNTING, capture_output=True, text=True, check=True).stdout == " six\n"
