"""From labelled recipes to a folder that --model takes."""

import math
import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from pipeline import measures
from pipeline.errors import UsageError
from pipeline.measures.types import Proposal, Stray
from pipeline.model import adapter
from pipeline.model.locate import find_named
from pipeline.runtime import start
from pipeline.tasks import questions
from pipeline.tuning.calibration import Trial, best_head_start, mistakes
from pipeline.tuning.fit import Example, Learner
from pipeline.tuning.labels import Labelled, read_labels, read_texts
from pipeline.tuning.options import Tuning

_SURE_SHARE = 0.3  # of the spans that the rules are sure of, and right about; they are asked only with --ask-all
_FEW = 200  # a set with fewer texts has none to spare
_REHEARSED = 0.2
_LEFT_OUT = 0.025  # of the measures: shown as bare strays, so that the model learns to quote
_FALSE_STRAYS = 0.02  # of the recipes: given a stray that is no measure


def train(
    paths: Sequence[Path],
    texts: Sequence[str],
    folder: Path,
    tuning: Tuning,
    start_from: str | None = None,
    rehearse: Sequence[Path] = (),
) -> None:
    """`rehearse` are labels that the model `start_from` has learnt already. Each epoch repeats a share of them."""
    earlier = find_named(str(adapter.DEFAULT) if start_from == "default" else start_from) if start_from else None
    if earlier and not earlier.adapter:
        raise UsageError(f"--from takes a folder made by `train`, or the word default; for {start_from} use --base.")
    if folder.exists() and any(child.name not in (*adapter.FILES, "README.md") for child in folder.iterdir()):
        raise UsageError(f"{folder} holds other files; choose an empty folder.")
    known = read_texts(texts)
    new, old = ([recipe for path in files for recipe in read_labels(path, known)] for files in (paths, rehearse))
    chance = random.Random(tuning.seed)
    spare = len(new) >= _FEW
    held_out = list(filter(is_held_out, new * spare + old))
    recipes = [recipe for recipe in new if not (spare and is_held_out(recipe))]
    epochs = []
    for _ in range(tuning.epochs):
        rehearsed = [recipe for recipe in old if not is_held_out(recipe) and chance.random() < _REHEARSED]
        epochs.append(list(dict.fromkeys(make_examples(recipes + rehearsed, chance))))
    if not all(epochs):
        raise UsageError("The labels give no span to learn from; each measure needs a role.")
    folder.mkdir(parents=True, exist_ok=True)
    start.quiet_libraries()
    print(f"{len(epochs[0]):,} questions an epoch, from {len(recipes):,} new labelled texts.", file=sys.stderr)
    losses: list[float] = []

    def report(step: int, steps: int, loss: float) -> None:
        losses.append(loss)
        if step % 50 == 0 or step == steps:
            print(f"step {step} of {steps}, loss {sum(losses) / len(losses):.3f}", file=sys.stderr)
            losses.clear()

    learner = Learner(tuning, earlier)
    learner.fit(epochs, report)
    inherited = earlier.adapter.manifest["head_starts"] if earlier and earlier.adapter else {}
    learner.save(folder, inherited | head_starts(learner, held_out))


def is_held_out(recipe: Labelled) -> bool:
    """Every eighth text of each file."""
    return (recipe.record.record or 0) % 8 == 7


def head_starts(learner: Learner, recipes: Sequence[Labelled]) -> dict[str, float]:
    """How far the model must prefer another answer to overrule the rules, for each class of span."""
    asked = [
        (item, language, Example(questions.question(recipe.record.steps, item), questions.allowed(item), answer))
        for recipe in recipes
        for item, answer, language in answered(recipe)
        if isinstance(item, Proposal)
    ]
    scores = learner.score([example for *_, example in asked])
    trials: dict[str, list[Trial]] = defaultdict(list)
    for proposal, language, example in asked:
        verdict, answer = (questions.ANSWERS.index(word) for word in (questions.verdict(proposal), example.answer))
        trials[questions.standing(proposal, language)].append(Trial(scores[example], verdict, answer))
    found = {standing: best_head_start(group) for standing, group in sorted(trials.items())}
    for standing, lead in found.items():
        rules, model, both = (mistakes(trials[standing], value) for value in (math.inf, 0, lead))
        line = f"of {len(trials[standing])} held out, the rules miss {rules}, the model {model}, both together {both}"
        print(f"{standing}: head start {lead}; {line}", file=sys.stderr)
    return found


def make_examples(recipes: Sequence[Labelled], chance: random.Random) -> Iterator[Example]:
    for recipe in recipes:
        steps = recipe.record.steps
        for item, answer, _ in answered(recipe):
            allowed = questions.allowed(item)
            if isinstance(item, Stray):
                yield Example(questions.question(steps, item), allowed, answer)
                continue
            easy = item.confidence == "sure" and questions.verdict(item) == answer
            if len(recipes) < _FEW or not easy or chance.random() < _SURE_SHARE:
                yield Example(questions.question(steps, item), allowed, answer)
            if item.measure.unit and chance.random() < _LEFT_OUT:
                yield Example(questions.question(steps, _as_stray(item)), questions.ANSWERS, answer)
        if recipe.exhaustive and chance.random() < _FALSE_STRAYS and (stray := _false_stray(recipe, chance)):
            yield Example(questions.question(steps, stray), questions.ANSWERS, questions.NONE)


def answered(recipe: Labelled) -> Iterator[tuple[Proposal | Stray, str, str | None]]:
    """What the grammar would ask about, with the answer that the labels give and the text's language."""
    selection = measures.select(recipe.record.steps, recipe.record.title, recipe.record.language)
    items: list[Proposal | Stray] = [*selection.proposals, *selection.strays]
    for item in items:
        span = questions.span_of(item)
        label = next((label for label in recipe.labels if questions.overlap(label, span)), None)
        answer = label.role if label else questions.NONE if recipe.exhaustive else None
        if answer and answer in questions.allowed(item):
            yield item, answer, selection.language


def _as_stray(proposal: Proposal) -> Stray:
    measure = proposal.measure
    last_word = re.search(r"[^\d\s]*\Z", measure.text)
    start = measure.char_start + (last_word.start() if last_word and last_word[0] else 0)
    return Stray(measure.step, start, measure.char_end, proposal.sentence)


def _false_stray(recipe: Labelled, chance: random.Random) -> Stray | None:
    strays = [
        Stray(number, word.start(), word.end(), (0, len(step)))
        for number, step in enumerate(recipe.record.steps)
        for word in re.finditer(r"[^\W\d]{4,}", step)
    ]
    free = [stray for stray in strays if not any(questions.overlap(stray, label) for label in recipe.labels)]
    return chance.choice(free) if free else None
