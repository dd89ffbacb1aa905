"""fill and generate on both real engines, which must take the same options to mean the same."""

import os
from dataclasses import replace
from datetime import date
from unittest.mock import patch

import pytest

from pipeline.engines.types import Prompt, Sampling, Turn
from pipeline.records import Record
from pipeline.runtime.runner import Runner
from pipeline.settings import Settings
from tests.support.samples import SMALL_MODEL

COUNTING = "one, two, three, four, five,"


@pytest.fixture(scope="module", params=["transformers", "vllm"])
def runner(request):
    if request.param == "vllm":
        request.getfixturevalue("vllm")
    settings = Settings("generate", request.param, SMALL_MODEL, seq_length=1024, max_new_tokens=8)
    with patch.dict(os.environ), Runner(settings) as started:  # vLLM sets variables that later tests would inherit
        yield started


def run(runner, texts, **options):
    runner.engine.take_counts()
    records = [Record("", n, f'id "{n}"', text=text) for n, text in enumerate(texts)]
    return runner.run(records, replace(runner.settings, **options)).to_pylist()


@pytest.mark.parametrize(
    "options", [{"temperature": 0}, {"top_k": 1}, {"top_k": 0, "top_p": 0.001}], ids=["temperature", "top-k", "top-p"]
)
def test_narrow_sampling_takes_the_likeliest_tokens(runner, options):
    counted, _ = run(
        runner, [COUNTING, "A much longer prompt, so that the first one has to be padded to fit:"], **options
    )
    assert (counted["text"], counted["finish_reason"]) == (" six, seven, eight, nine,", "length")


def test_a_seed_repeats_its_draws(runner):
    first, again, other = (run(runner, ["Yesterday I"], seed=seed, temperature=1.5)[0]["text"] for seed in (1, 1, 2))
    assert first == again != other


def test_the_penalty_bars_what_the_prompt_holds(runner):
    plain, penalised = (run(runner, [COUNTING], temperature=0, repetition_penalty=p)[0]["text"] for p in (1, 5))
    assert plain.count(",") == 4
    assert penalised.count(",") < 4 and penalised.startswith(" six")


def test_the_earliest_stop_ends_the_text_and_is_not_streamed(runner):
    pieces, sampling = [], Sampling(12, stop=("nine", "ven, ei"))
    answer = runner.wait(runner.engine.answer(Prompt(COUNTING, (Turn(sampling),)), pieces.append))
    assert (answer.texts, answer.finish_reasons) == ((" six, se",), ("stop",))
    assert "".join(pieces) == " six, se"


def test_a_chat_ends_by_itself(runner):
    (row,) = run(runner, ["What is the capital of France?"], chat=True, temperature=0, max_new_tokens=40)
    assert "Paris" in row["text"] and row["finish_reason"] == "end"


def test_a_long_prompt_loses_its_start_and_spares_the_others(runner):
    long, short = run(runner, ["filler " * 2000 + "red, green, blue, " * 150 + "red,", COUNTING], temperature=0)
    assert (long["prompt_cut"], short["prompt_cut"]) == (True, False)
    assert long["text"].startswith(" green, blue")


def test_a_prefix_is_computed_once_and_changes_nothing(runner):
    prefix, texts = (
        " ".join(["Continue each list of numbers in words."] * 12),
        [COUNTING, "ten, nine, eight,", "two, four, six,"],
    )
    shared = run(runner, texts, prefix=prefix, temperature=0)
    counts = runner.engine.take_counts()
    assert counts["cached_tokens"] >= 3 * 96 and counts["prompt_tokens"] < 200
    spelled_out = run(runner, [f"{prefix}\n{text}" for text in texts], temperature=0)
    assert [row["text"] for row in shared] == [row["text"] for row in spelled_out]


def test_fill_gives_typed_values_with_their_spans_and_computes_the_context_once(runner):
    keys = ("city", "guests:int", "price:float", "vegetarian:bool", "course:starter|main|dessert")
    texts = ["🍲 Dinner in Zürich for 4 guests, a vegetarian main at 12.5 euros.", 'She said "no\\way" <|im_end|>']
    found = run(runner, texts, task="fill", keys=keys)
    counts = runner.engine.take_counts()
    assert [row["id"] for row in found] == ['id "0"', 'id "1"']
    assert (found[0]["values"]["city"], found[0]["values"]["guests"]) == ("Zürich", 4)
    assert [texts[0][slice(*found[0]["spans"][key].values())] for key in ("city", "guests")] == ["Zürich", "4"]
    assert all(list(row["values"]) == [key.split(":")[0] for key in keys] for row in found)
    assert (found[1]["values"]["guests"], found[1]["values"]["price"]) == (None, None)
    assert counts["cached_tokens"] > 2 * counts["prompt_tokens"]


def test_fill_cuts_long_values_and_goes_on(runner):
    text = "The title is: The Extraordinarily Long and Winding History of Sourdough Bread. It has 320 pages."
    (cut,) = run(runner, [text], task="fill", keys=("title", "pages:int"), max_value_tokens=3)
    assert (cut["status"], cut["values"]["pages"]) == ("partial", 320)
    assert cut["values"]["title"].startswith("The Extra") and "Bread" not in cut["values"]["title"]


def test_fill_follows_a_schema_with_and_without_grounding(runner):
    guest = {"properties": {"name": {"type": "string"}, "age": {"type": "integer", "minimum": 1, "maximum": 120}}}
    code = {"type": "string", "pattern": "^[A-Z]{2}[0-9]{3}$"}
    schema = {
        "properties": {"flight": code, "date": {"type": "string", "format": "date"}, "passengers": {"items": guest}},
        "required": ["flight", "date"],
    }
    text = "Flight LH860 leaves on 3 June 2026. The passengers are Anna, aged 34, and Ben, aged 7."
    (quoted,), (worked_out,) = (run(runner, [text], task="fill", schema=schema, grounded=g) for g in (True, False))
    assert (quoted["values"]["flight"], quoted["values"]["date"]) == ("LH860", date(2026, 6, 3))
    assert quoted["values"]["passengers"] == [{"name": "Anna", "age": 34}, {"name": "Ben", "age": 7}]
    assert text[slice(*quoted["spans"]["passengers"][1]["name"].values())] == "Ben"
    assert (worked_out["values"]["flight"], worked_out["spans"]["flight"]) == ("LH860", None)
    assert isinstance(worked_out["values"]["date"], date)


def test_a_lists_first_item_is_as_clean_as_the_rest_when_it_is_not_quoted(runner):
    colours = {"enum": ["black", "white", "red", "green"]}
    schema = {"properties": {"names": {"items": {"type": "string"}}, "colours": {"items": colours}}}
    text = "Anna and Ben wore red and green."
    (row,) = run(runner, [text], task="fill", schema=schema, grounded=False)
    assert (row["values"]["names"][0], row["values"]["colours"][0]) == ("Anna", "red")


def test_an_untuned_model_extracts_timers_and_a_step_past_the_context_costs_one_status(runner):
    steps = [("Heat the oven to 200°C.", "Bake the pie for 20 minutes."), ("🍲" * 900 + " bake 5 minutes",)]
    records = [Record("", n, "", language="en", steps=step) for n, step in enumerate(steps)]
    good, long = runner.run(records, replace(runner.settings, task="extract")).to_pylist()
    assert (good["status"], long["status"]) == ("ok", "partial")
    assert (good["measures"][1]["action"]["text"], good["measures"][1]["heat"]) == ("Bake", 0)
    assert [(m["seconds_min"], m["found_by"]) for m in long["measures"]] == [(300, "rules")]


def test_choices_do_not_depend_on_their_company(runner):
    turn = Turn(Sampling(choices=(" Paris", " Rome", " Berlin")))
    prompts = [Prompt(f"The capital of {land} is", (turn,)) for land in ("Italy", "the French Republic", "Germany")]
    answers = runner.wait(runner.engine.answer_all(prompts))
    assert [answer.texts for answer in answers] == [(" Rome",), (" Paris",), (" Berlin",)]
