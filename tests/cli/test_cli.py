"""The command as a person meets it."""

import csv
import ipaddress
import json
import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pyarrow.parquet as pq
import pytest

from pipeline.cli.main import main
from pipeline.cluster.connection import LOOPBACK
from pipeline.model.locate import fetch
from pipeline.runtime.resolve import find_model
from pipeline.settings import Settings
from tests.support.processes import COMMAND, Tree, free_ports, run, wait_for
from tests.support.samples import EXAMPLES, assert_spans_match, last_run, rows

FORMULA = {"id": "@cmd", "title": '=HYPERLINK("x")\x1b[2J', "directions": ["Freeze at -18°C for 2 days."]}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """One run on a private Ray, with none of the settings that keep the other tests on loopback."""
    fetch(find_model(Settings()))  # the one download that a first run needs
    folder = tmp_path_factory.mktemp("demo")
    (folder / "formula.json").write_text(json.dumps(FORMULA))
    (folder / "broken.json").write_text("{")
    (folder / "prajitura.json").write_text(
        json.dumps({"directions": ["Coaceți prăjitura timp de 25 min, până când se rumenește frumos."]})
    )
    unset = [
        word
        for name in (*LOOPBACK, "RAY_AUTH_TOKEN", "RAY_AUTH_MODE", "HF_HUB_DISABLE_TELEMETRY")
        for word in ("-u", name)
    ]
    addresses, homes = set(), set()
    with Tree("env", *unset, *COMMAND, "extract", EXAMPLES, folder, "-o", folder / "out", "--workers", 1) as command:

        def watch():
            pids = {process.pid for process in command.members()}
            for link in psutil.net_connections("tcp"):
                if link.pid in pids:
                    addresses.update(end.ip for end in (link.laddr, link.raddr) if end)
            for raylet in command.members("raylet/raylet"):
                with suppress(psutil.Error, KeyError):
                    home = raylet.environ()["HOME"]
                    homes.update([home] * os.path.exists(f"{home}/ray_bootstrap_config.yaml"))
            return command.process.poll() is not None

        wait_for(watch, every=0.5)
        log = command.finish()
        wait_for(lambda: not command.members(), seconds=30)
    return folder / "out", log, addresses, homes


def test_a_private_ray_stays_on_loopback(demo):
    addresses = [ipaddress.ip_address(address.removeprefix("::ffff:")) for address in demo[2]]
    assert addresses
    assert [address for address in addresses if not address.is_loopback] == []
    assert demo[3] - {os.environ["HOME"]}, "it needs a bootstrap file of its own, or it would probe for a cloud"


def test_the_summary_is_short_and_true(demo):
    out, log, *_ = demo
    found = rows(out)
    assert_spans_match(found)
    assert f"8 recipes, {sum(len(row['measures']) for row in found)} measures, 1 errors, 0 dropped quotes" in log
    assert all(
        text in log for text in ("Using transformers", "1 in a language that is not covered", "recipes/s", str(out))
    )
    assert len([line for line in log.splitlines() if not line.startswith(("[", "Waiting"))]) < 12, log
    assert "both" in {m["found_by"] for row in found for m in row["measures"]}


def test_the_run_leaves_a_record(demo):
    record = last_run(demo[0])
    assert (record["outcome"], record["counts"]["records"], record["settings"]["task"]) == ("finished", 8, "extract")
    assert record["tokens"]["prompt"] > record["tokens"]["generated"] == 0
    assert record["seconds"]["engine_start"] > 0 and "ray" in record["versions"]


def test_export_writes_one_row_a_measure_and_no_formulas(demo, tmp_path):
    for suffix in ("parquet", "jsonl", "csv"):
        assert main(["export", str(demo[0]), str(tmp_path / f"all.{suffix}")]) == 0
    flat = pq.read_table(tmp_path / "all.parquet").to_pylist()
    assert len(flat) == sum(len(row["measures"]) for row in rows(demo[0]))
    assert list(flat[0])[:5] == ["source_uri", "record", "id", "title", "step"]
    assert [json.loads(line) for line in (tmp_path / "all.jsonl").read_text().splitlines()] == flat
    with (tmp_path / "all.csv").open(encoding="utf-8-sig", newline="") as file:
        cold = next(row for row in csv.DictReader(file) if row["id"] == "'@cmd")
    assert (cold["title"], cold["text"], cold["celsius_min"]) == ("'" + FORMULA["title"], "'-18°C", "-18.0")


def test_show_and_report_read_the_output(demo, tmp_path, capsys):
    assert main(["show", str(demo[0])]) == main(["report", str(demo[0]), "-o", str(tmp_path / "r.html")]) == 0
    shown = capsys.readouterr().out
    assert "35–40 min" in shown and "\x1b[2J" not in shown
    assert "Plum and almond galette" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("extract {examples} -o {out} --quantization fp8 --device cpu", 2, "fp8 needs"),
        ("extract {examples} -o {out} --quantization fp8", 2, "fp8 needs"),
        ("extract {examples} -o {out} --workers 3:1", 2, "MIN:MAX"),
        ("extract {examples} -o {out} --model ./no-such-folder", 1, "holds no model"),
        ("extract {examples} -o {out} --model no-such-owner/no-such-model", 1, "no-such-model"),
        ("extract {examples} -o {out} --address 127.0.0.1:{port}", 1, "No Ray cluster"),
        ("extract {examples} -o {out} --engine rules --max-failed 50", 2, "between 0 and 1"),
        ("extract {examples} -o {out} --engine rules --encoding klingon", 2, "not an encoding"),
        ("extract {out}.json -o {out}", 1, "not found"),
        ("extract {examples} -o {examples}/../messages.jsonl/out", 1, "Cannot write"),
        ("fill {examples} -o {out} --keys a:date", 2, "type"),
        ("generate {examples} --engine rules", 2, "needs a model"),
        ("export {out} {out}.csv", 1, "holds no recipes"),
        ("export {out} {out}.xls", 2, ".parquet"),
        ("evaluate {examples}/../messages.jsonl", 2, "directions"),
        ("serve --host 0.0.0.0", 2, "RECIPE_MEASURES_TOKEN"),
    ],
)
def test_what_cannot_work_fails_in_one_sentence(tmp_path, arguments, status, words):
    places = {"examples": EXAMPLES, "out": tmp_path / "out", "port": free_ports(1)[0]}
    # Offline, the hub knows no model that is not here, and no test reaches out to ask it.
    offline = {"HF_HUB_OFFLINE": "1"} if "no-such-model" in arguments else {}
    (line,) = run(
        *(word.format(**places) for word in arguments.split()), status=status, env=offline
    ).stderr.splitlines()
    assert line.startswith("error: ") and words in line
    assert not (tmp_path / "out").exists()


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "pipeline", "extract", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "argparse" in imported and not imported & {"ray", "torch", "pyarrow"}
    assert "recipe-measures extract examples/recipes" in done.stdout
