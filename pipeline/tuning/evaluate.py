"""The rules alone beside the rules with the model, on a labelled set."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pipeline.errors import UsageError
from pipeline.runtime.runner import Runner
from pipeline.settings import Settings
from pipeline.tuning.labels import Labelled, read_labels
from pipeline.tuning.scoring import Pair, model_changes, pair_up, score, score_timers, timer_marks


def evaluate(path: Path, settings: Settings, simulate_fp8: bool = False) -> tuple[dict[str, Any], list[str]]:
    """The figures, and a description of each disagreement with the labels."""
    if simulate_fp8 and settings.engine not in ("auto", "transformers"):
        raise UsageError("--simulate-fp8 needs --engine transformers.")
    recipes = read_labels(path)
    records = [recipe.record for recipe in recipes]
    with Runner(Settings(engine="rules")) as runner:
        by_rules = results = runner.run(records)["measures"].to_pylist()
    figures: dict[str, Any] = {"rules": score(recipes, by_rules)}
    if settings.engine != "rules":
        with Runner(replace(settings, engine="transformers") if simulate_fp8 else settings) as runner:
            assert runner.engine
            if simulate_fp8:
                from pipeline.tuning import fp8

                fp8.simulate(vars(runner.engine.backend)["model"])
            results = runner.run(records)["measures"].to_pylist()
            figures |= {"model": score(recipes, results), "changes": model_changes(recipes, by_rules, results)}
            figures["timers"] = score_timers(recipes, results)
            figures["counts"] = dict(
                runner.counts + runner.engine.counts, dropped_quotes=runner.counts["dropped_quotes"]
            )
    pairs = ((recipe, pair) for recipe, found in zip(recipes, results, strict=True) for pair in pair_up(recipe, found))
    mistakes = [_describe(recipe, pair) for recipe, pair in pairs if not pair.full_right]
    return figures, mistakes + [
        f"{recipe.record.id}: {mark.field} of {mark.label.text!r}: labelled {mark.wanted!r}, found {mark.given!r}"
        for recipe, found in zip(recipes, results, strict=True)
        for mark in timer_marks(recipe, found)
        if "timers" in figures and not mark.right
    ]


def _describe(recipe: Labelled, pair: Pair) -> str:
    label, found = pair.label, pair.found
    place = vars(label) if label else found or {}
    context = recipe.record.steps[place["step"]][max(place["char_start"] - 80, 0) : place["char_end"] + 50]
    wanted = label and (label.text, label.low, label.high, label.level, label.role)
    name = "celsius" if place["kind"] == "temperature" else "seconds"
    given = found and tuple(found[key] for key in ("text", f"{name}_min", f"{name}_max", "level", "role", "found_by"))
    return f"{recipe.record.id}: {context!r}\n  labelled {wanted or 'nothing'}\n  found    {given or 'nothing'}"
