"""What skipping costs: the labelled measures and quotes that lie in text which the tagger does not read.

python scripts/check_skipping.py LABELS...
"""

import sys
from collections import Counter, defaultdict

from pipeline import measures
from pipeline.measures.types import QUOTES
from pipeline.tasks.tagged import to_read
from pipeline.tuning.labels import Labelled, read_labels


def count(recipe: Labelled) -> tuple[str, Counter[str]]:
    steps = recipe.record.steps
    selection = measures.select(steps, recipe.record.title, recipe.record.language)
    read = to_read(steps, selection, ask_all=False)
    counts = Counter(words=sum(len(s.split()) for s in steps), read=sum(len(s.split()) for s in read.values()))
    for label in (label for label in recipe.labels if label.kind):
        quotes = [("quotes", span) for name in QUOTES if (span := label.links.get(name))]
        for what, (start, end) in [("measures", (label.char_start, label.char_end)), *quotes]:
            counts[what] += 1
            counts[f"{what} skipped"] += not read.get(label.step, "")[start:end].strip()
    return selection.language or "unlisted", counts


def main(files: list[str]) -> None:
    languages: dict[str, Counter[str]] = defaultdict(Counter)
    for language, counts in (count(recipe) for file in files for recipe in read_labels(file)):
        languages[language].update(counts)
    print("| Language | Words read | Measures | Skipped | Quotes | Skipped |\n" + "| --- " * 6 + "|")
    for language, counts in sorted(languages.items()):
        cells = [f"{counts[name]:,}" for name in ("measures", "measures skipped", "quotes", "quotes skipped")]
        print(f"| {language} | {counts['read'] / counts['words']:.0%} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(sys.argv[1:])
