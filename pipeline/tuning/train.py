"""From labelled recipes to a folder that --model takes."""

import math
import random
import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from pipeline import measures
from pipeline.errors import UsageError
from pipeline.measures.types import Selection
from pipeline.model import adapter, tagger
from pipeline.model.locate import Model, fetch_config, fetch_tokenizer, find_named
from pipeline.runtime.start import quiet_libraries
from pipeline.sources.fetch import read_all
from pipeline.sources.listing import list_inputs
from pipeline.tagging.spans import head_start
from pipeline.tagging.tokens import Tokenizer, Tokens
from pipeline.tasks.tagged import to_read
from pipeline.tuning import calibration
from pipeline.tuning.distil import plan_epochs
from pipeline.tuning.examples import Example, by_step, make_example
from pipeline.tuning.fit import Learner
from pipeline.tuning.hyperparameters import Tuning
from pipeline.tuning.labels import Labelled, is_output, labelled, read_labels, read_texts
from pipeline.tuning.lessons import Lesson
from pipeline.tuning.overruling import Contender, contested
from pipeline.tuning.taught import from_output

_FEW = 200  # a set with fewer texts has none to spare
_HELD_OUT = 16  # one text in this many
_REHEARSED = 0.2
_ROLES_ALONE = 1 / 3  # of the texts with no timer labels, in each epoch, where there are many with them
_REPEATS, _DRILLS = 3, 30  # in each epoch, at least: of one corrected recipe, and of all together
_INSTEAD = "`train` makes taggers: tune one on the same labels instead, with --from default, or an encoder as --base."


def train(
    paths: Sequence[str | Path],
    texts: Sequence[str],
    folder: Path,
    tuning: Tuning,
    start_from: str | None = None,
    rehearse: Sequence[str | Path] = (),
    force: bool = False,
    lessons: Sequence[Lesson] = (),
) -> Model:
    """`rehearse` are labels that the model `start_from` has learnt already. Each epoch repeats a share of them.

    `lessons` are corrected recipes of the outputs among `paths`. To a tagger that goes on, the rest of those outputs
    is nothing new, and only a sample of it is mixed in.
    """
    _require_free(folder, force)
    start = _starting_point(start_from, tuning.base)
    known = read_texts(texts)
    sampled = [path for path in paths if lessons and start.tuned and is_output(path)]
    new, old = (
        _agreeing(_merged([r for path in files if path not in sampled for r in read_labels(path, known)]), lessons)
        for files in (paths, rehearse)
    )
    if not lessons and not any(label.role for recipe in new for label in recipe.labels):
        raise UsageError("The labels give no span to learn from; each measure needs a role.")
    spare = len(new) >= _FEW
    held_out = list(filter(is_held_out, new * spare + old))
    recipes = [recipe for recipe in new if not (spare and is_held_out(recipe))]
    chance, tokenizer = random.Random(tuning.seed), Tokenizer(fetch_tokenizer(start))
    epochs = [
        [example for recipe in share if (example := make_example(recipe, tokenizer, chance)).inputs]
        for share in _shares(recipes, [recipe for recipe in old if not is_held_out(recipe)], tuning.epochs, chance)
    ]
    inherited = start.tuned.manifest["head_starts"] if start.tuned else {}
    if lessons:
        drills = _drills(lessons, sampled, tuning.epochs, inherited, tokenizer, chance)
        epochs = [examples + more for examples, more in zip(epochs, drills, strict=True)]
        held_out = [] if start.tuned else held_out  # the lessons are taught against the head starts as they are
    folder.mkdir(parents=True, exist_ok=True)  # fail now, and not after the training
    quiet_libraries()
    tokens = sum(len(example.classes) for example in epochs[0])
    print(f"{tokens:,} tokens an epoch, from {len(recipes) + len(lessons):,} new labelled texts.", file=sys.stderr)
    learner = (Contender if lessons else Learner)(start, tuning.layers, tuning.seed)
    learner.fit(epochs, tuning.learning_rate, _Reporter())
    tuned = learner.result(asdict(tuning) | {"head_starts": inherited | head_starts(learner, tokenizer, held_out)})
    return _saved(tuned, start, folder)


def distil(
    paths: Sequence[str | Path],
    texts: Sequence[str],
    folder: Path,
    tuning: Tuning,
    teacher: str,
    unlabelled: Sequence[str] = (),
    force: bool = False,
) -> Model:
    """A smaller tagger that learns from the labels, and from what `teacher` says of them and of the `unlabelled`."""
    _require_free(folder, force)
    start = find_named(teacher) if teacher != "default" else None
    if not (start and start.tags and start.tuned) or "shape" in start.tuned.manifest:
        raise UsageError("--teacher takes a folder that `train` made from a base; the default is distilled already.")
    known = read_texts(texts)
    every = _merged([recipe for path in paths for recipe in read_labels(path, known)])
    held_out = list(filter(is_held_out, every * (len(every) >= _FEW)))
    recipes = [recipe for recipe in every if not (held_out and is_held_out(recipe))]
    seen = {recipe.record.steps for recipe in every}
    records = [record for record in read_all(list_inputs(unlabelled).sources.values()) if record.steps not in seen]
    folder.mkdir(parents=True, exist_ok=True)
    quiet_libraries()
    print(f"The teacher reads {len(recipes):,} labelled texts and {len(records):,} others.", file=sys.stderr)
    tokenizer = Tokenizer(fetch_tokenizer(start))
    pupil, epochs = plan_epochs(start, recipes, records, tokenizer, tuning)
    pupil.fit(epochs, tuning.learning_rate, _Reporter())
    leads = start.tuned.manifest["head_starts"] | head_starts(pupil, tokenizer, held_out)
    return _saved(pupil.result(asdict(tuning) | {"head_starts": leads}), start, folder)


def _saved(tuned: tagger.Tagger, start: Model, folder: Path) -> Model:
    for name, content in tuned.files.items():
        (folder / name).write_bytes(content)
    return Model(start.name, start.revision, tuned)


def is_held_out(recipe: Labelled) -> bool:
    return zlib.crc32(recipe.record.id.encode()) % _HELD_OUT == 0


def head_starts(learner: Learner, tokenizer: Tokenizer, recipes: Sequence[Labelled]) -> dict[str, float]:
    """How far the tagger must prefer another answer to overrule the rules, for each class of span."""

    def read() -> Iterator[tuple[Labelled, Selection, Tokens, np.ndarray]]:
        for recipe in recipes:
            record = recipe.record
            selection = measures.select(record.steps, record.title, record.language)
            if selection.proposals:
                passages = to_read(record.steps, selection, ask_all=False)
                tokens = tokenizer.read(passages, passages)
                yield recipe, selection, tokens, learner.logits(tokenizer.inputs(tokens))

    found = {}
    for group, trials in calibration.gather(read()).items():
        found[group] = lead = calibration.best_head_start(trials, head_start(group, {}))
        rules, model, both = (calibration.mistakes(trials, value) for value in (math.inf, 0, lead))
        line = f"of {len(trials)} held out, the rules miss {rules}, the tagger {model}, both together {both}"
        print(f"{group}: head start {lead}; {line}", file=sys.stderr)
    return found


def _require_free(folder: Path, force: bool) -> None:
    names = {child.name for child in folder.iterdir()} - {"README.md"} if folder.exists() else set()
    if names - {*tagger.FILES, *adapter.FILES}:
        raise UsageError(f"{folder} holds other files; choose an empty folder.")
    if names and not force:
        raise UsageError(f"{folder} holds a tuned model; choose another folder, or pass --force to replace it.")


def _starting_point(start_from: str | None, base: str) -> Model:
    start = find_named(str(tagger.DEFAULT) if start_from == "default" else start_from or base)
    if start.tuned and not start.tags:
        raise UsageError(f"{start_from or base} is an adapter for a causal model. {_INSTEAD}")
    if start_from and not start.tuned:
        raise UsageError(f"--from takes a folder made by `train`, or the word default; for {start_from} use --base.")
    if fetch_config(start).get("model_type") not in tagger.ARCHITECTURES:
        raise UsageError(f"{start.name} is not a BERT or RoBERTa encoder. {_INSTEAD}")
    return start


def _merged(recipes: Sequence[Labelled]) -> list[Labelled]:
    """Where a recipe is labelled in full, its loose spans from other files would add nothing but disagreement."""
    whole = {recipe.record.steps for recipe in recipes if recipe.exhaustive}
    return [recipe for recipe in recipes if recipe.exhaustive or recipe.record.steps not in whole]


def _agreeing(recipes: Sequence[Labelled], lessons: Sequence[Lesson]) -> list[Labelled]:
    """Another recipe with a corrected step would teach the mistake again."""
    corrected = {
        lesson.recipe.record.steps[lesson.revision.places[line][0]]
        for lesson in lessons
        for line in lesson.revision.edits
    }
    return [recipe for recipe in recipes if corrected.isdisjoint(recipe.record.steps)]


def _drills(
    lessons: Sequence[Lesson],
    outs: Sequence[str | Path],
    epochs: int,
    head_starts: Mapping[str, float],
    tokenizer: Tokenizer,
    chance: random.Random,
) -> Iterator[list[Example]]:
    """For each epoch: the corrected recipes several times over, and as many others that keep the rest in place."""
    repeats = max(_REPEATS, math.ceil(_DRILLS / len(lessons)))
    count = repeats * len(lessons)
    found = [labelled(recipe, str(out), 0) for out in outs for recipe in from_output(str(out), count * epochs)]
    others = _agreeing(found, lessons)
    turns = cycle(chance.sample(others, len(others)))
    records = [lesson.recipe.record for lesson in lessons]
    selections = [measures.select(record.steps, record.title, record.language) for record in records]
    for _ in range(epochs):
        examples: list[Example] = [
            contested(make_example(lesson.recipe, tokenizer, chance), selection, head_starts)
            for lesson, selection in [*zip(lessons, selections, strict=True)] * repeats
        ]
        examples += [make_example(recipe, tokenizer, chance) for recipe in islice(turns, count)]
        yield [example for example in examples if example.inputs]


def _shares(new: list[Labelled], old: list[Labelled], epochs: int, chance: random.Random) -> Iterator[list[Labelled]]:
    """The texts of each epoch. Roles are learnt long before timers, so texts with roles alone take turns."""
    timed = [recipe for recipe in new if any(label.links for label in recipe.labels)]
    plain = [part for recipe in new if not any(label.links for label in recipe.labels) for part in by_step(recipe)]
    chance.shuffle(plain)
    turns, count = cycle(plain), math.ceil(len(plain) * (_ROLES_ALONE if len(timed) >= _FEW * 5 else 1))
    for _ in range(epochs):
        yield [*timed, *islice(turns, count), *(recipe for recipe in old if chance.random() < _REHEARSED)]


class _Reporter:
    _EVERY = 50

    def __init__(self) -> None:
        self._sums: Counter[str] = Counter()

    def __call__(self, step: int, steps: int, losses: Counter[str]) -> None:
        self._sums.update(losses)
        if step % self._EVERY == 0 or step == steps:
            count = (step - 1) % self._EVERY + 1
            means = ", ".join(f"{name} {total / count:.1f}" for name, total in sorted(self._sums.items()))
            print(f"step {step} of {steps}, losses: {means}", file=sys.stderr)
            self._sums.clear()
