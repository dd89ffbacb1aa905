"""From labelled recipes to a folder that --model takes."""

import random
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from pipeline import measures, start
from pipeline.errors import UsageError
from pipeline.measures.types import Cue, Proposal
from pipeline.model import adapter
from pipeline.settings import Tuning
from pipeline.tasks import questions
from pipeline.tuning.fit import Example, Learner
from pipeline.tuning.labels import Labelled, read_labels, read_texts

# The rules are right so often that a model shown only their real verdicts would learn to repeat them.
_WITHOUT_VERDICT = 0.25
_SURE_SHARE = 0.08  # of the spans that the rules are sure of, and right about; they are asked only with --ask-all
_LEFT_OUT = 0.025  # of the measures: shown as bare cues, so that the model learns to quote
_FALSE_CUES = 0.02  # of the recipes: given a cue that is no measure


def train(paths: Sequence[Path], texts: Sequence[str], folder: Path, tuning: Tuning) -> None:
    if folder.exists() and any(child.name not in (*adapter.FILES, "README.md") for child in folder.iterdir()):
        raise UsageError(f"{folder} holds other files; choose an empty folder.")
    known = read_texts(texts)
    recipes = [recipe for path in paths for recipe in read_labels(path, known)]
    chance = random.Random(tuning.seed)
    epochs = [list(dict.fromkeys(make_examples(recipes, chance))) for _ in range(tuning.epochs)]
    if not all(epochs):
        raise UsageError("The labels give no span to learn from; each measure needs a role.")
    folder.mkdir(parents=True, exist_ok=True)
    start.quiet_libraries()
    print(f"{len(epochs[0]):,} questions an epoch, from {len(recipes):,} labelled texts.", file=sys.stderr)
    losses: list[float] = []

    def report(step: int, steps: int, loss: float) -> None:
        losses.append(loss)
        if step % 50 == 0 or step == steps:
            print(f"step {step} of {steps}, loss {sum(losses) / len(losses):.3f}", file=sys.stderr)
            losses.clear()

    learner = Learner(tuning)
    learner.fit(epochs, report)
    learner.save(folder)


def make_examples(recipes: Sequence[Labelled], chance: random.Random) -> Iterator[Example]:
    few = len(recipes) < 200  # a small set has no span to spare
    for recipe in recipes:
        steps = recipe.record.steps
        for item, answer in answered(recipe):
            allowed = questions.allowed(item)
            if isinstance(item, Cue):
                yield Example(questions.question(steps, item), allowed, answer)
                continue
            easy = item.confidence == "sure" and questions.verdict(item) == answer
            if few or not easy or chance.random() < _SURE_SHARE:
                hint = questions.verdict(item) != answer or chance.random() > _WITHOUT_VERDICT
                yield Example(questions.question(steps, item, hint), allowed, answer)
            if item.measure.unit and chance.random() < _LEFT_OUT:
                yield Example(questions.question(steps, _as_cue(item)), questions.ANSWERS, answer)
        if recipe.exhaustive and chance.random() < _FALSE_CUES and (cue := _false_cue(recipe, chance)):
            yield Example(questions.question(steps, cue), questions.ANSWERS, questions.NONE)


def answered(recipe: Labelled) -> Iterator[tuple[Proposal | Cue, str]]:
    """What the grammar would ask about, with the answer that the labels give."""
    selection = measures.select(recipe.record.steps, recipe.record.title, recipe.record.language)
    items: list[Proposal | Cue] = [*selection.proposals, *selection.cues]
    for item in items:
        span = questions.span_of(item)
        label = next((label for label in recipe.labels if questions.overlap(label, span)), None)
        answer = label.role if label else questions.NONE if recipe.exhaustive else None
        if answer and answer in questions.allowed(item):
            yield item, answer


def _as_cue(proposal: Proposal) -> Cue:
    measure = proposal.measure
    last_word = re.search(r"[^\d\s]*\Z", measure.text)
    start = measure.char_start + (last_word.start() if last_word and last_word[0] else 0)
    return Cue(measure.step, start, measure.char_end, proposal.sentence)


def _false_cue(recipe: Labelled, chance: random.Random) -> Cue | None:
    cues = [
        Cue(number, word.start(), word.end(), (0, len(step)))
        for number, step in enumerate(recipe.record.steps)
        for word in re.finditer(r"[^\W\d]{4,}", step)
    ]
    free = [cue for cue in cues if not any(questions.overlap(cue, label) for label in recipe.labels)]
    return chance.choice(free) if free else None
