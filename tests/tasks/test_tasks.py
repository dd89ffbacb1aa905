"""fill and generate on the batch runner."""

import json

from tests.support.processes import run
from tests.support.samples import SMALL_MODEL, json_lines, last_run, rows

MESSAGES = [{"id": f"m{n}", "text": f"See you in {city}."} for n, city in enumerate(["Oslo", "Paris", "Rome"])]


def test_a_submitted_fill_resumes_and_loads_no_model_for_rows_that_only_moved(ray_cluster, tmp_path):
    source, out = tmp_path / "in.jsonl", tmp_path / "out"
    source.write_text(json_lines(MESSAGES))
    arguments = [source, "-o", out, "--keys", "city", "--grounded", "--model", SMALL_MODEL]
    with ray_cluster.submit("python", "jobs/fill.py", *arguments) as submitted:
        submitted.finish()
    first = [(row["id"], row["values"], row["spans"]["city"]["char_start"]) for row in rows(out, "filled")]
    assert first == [("m0", {"city": "Oslo"}, 11), ("m1", {"city": "Paris"}, 11), ("m2", {"city": "Rome"}, 11)]
    assert last_run(out)["workers"]
    source.write_text(json_lines(MESSAGES[:0:-1]))
    run("fill", *arguments, "--address", ray_cluster.address)
    assert [(row["id"], row["values"]["city"]) for row in rows(out, "filled")] == [("m2", "Rome"), ("m1", "Paris")]
    assert (last_run(out)["workers"], last_run(out)["counts"]["reused"]) == ({}, 2)


def test_generate_without_an_output_prints_its_rows(ray_cluster, tmp_path):
    (tmp_path / "prompts.txt").write_text("one, two, three,\n\nMonday, Tuesday,\n")
    options = ["--model", SMALL_MODEL, "--temperature", "0", "--stop", ",", "--address", ray_cluster.address]
    printed = map(json.loads, run("generate", tmp_path / "prompts.txt", *options).stdout.splitlines())
    assert [(row["text"], row["finish_reason"]) for row in printed] == [(" four", "stop"), (" Wednesday", "stop")]
