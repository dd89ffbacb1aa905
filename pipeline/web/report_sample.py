"""The recipes that a report shows: a random sample of each concern and of the whole, within a budget of bytes."""

import heapq

import numpy as np

from pipeline.measures.rows import from_row
from pipeline.web.bundle import embed
from pipeline.web.cooking_plan import timeline
from pipeline.web.report_checks import CONCERNS, Checked
from pipeline.web.report_excerpt import excerpt

# Recipes and bytes. Seven concerns and the whole come to 9 MB, which leaves 1 MB for the page and its figures.
FOR_A_CONCERN = (500, 800_000)
FOR_THE_WHOLE = (2000, 3_400_000)


class Sample:
    """Keeps the rows that drew the lowest tickets, as many as fit."""

    def __init__(self, most_rows: int, most_bytes: int) -> None:
        self.most_rows, self.room = most_rows, most_bytes
        self.held: list[tuple[float, int, str]] = []  # a heap of (-ticket, position in the input, JSON)
        self.cutoff = 1.0

    def add(self, ticket: float, position: int, recipe: str) -> None:
        heapq.heappush(self.held, (-ticket, position, recipe))
        self.room -= len(recipe.encode())
        while self.room < 0 or len(self.held) > self.most_rows:
            negated, _, dropped = heapq.heappop(self.held)
            self.room += len(dropped.encode())
            self.cutoff = -negated


class Samples:
    def __init__(self) -> None:
        self.samples = {name: Sample(*FOR_A_CONCERN) for name in CONCERNS} | {"all": Sample(*FOR_THE_WHOLE)}
        self.random = np.random.default_rng(0)  # the same input gives the same report
        self.seen = 0

    def add(self, chunk: Checked) -> None:
        tickets = self.random.random(chunk.rows.num_rows)
        for name, sample in self.samples.items():
            entrants = np.flatnonzero((tickets < sample.cutoff) & chunk.concerns.get(name, True))
            # Lowest first, so that only rows which enter the sample ever become Python objects.
            for row in entrants[np.argsort(tickets[entrants])].tolist():
                if tickets[row] >= sample.cutoff:
                    break
                sample.add(tickets[row], self.seen + row, _recipe(chunk, row))
        self.seen += chunk.rows.num_rows

    def recipes(self) -> list[str]:
        """Each sampled recipe once, as JSON, in the order of the input."""
        found = {position: recipe for sample in self.samples.values() for _, position, recipe in sample.held}
        return [found[position] for position in sorted(found)]


def _recipe(chunk: Checked, index: int) -> str:
    row = chunk.rows.slice(index, 1).to_pylist()[0]
    row["concerns"] = [name for name in CONCERNS if chunk.concerns[name][index]]
    for position, measure in enumerate(row["measures"], int(np.searchsorted(chunk.owner, index))):
        if chunk.implausible[position]:
            measure["flags"].append("implausible")
    slots = timeline(list(map(from_row, row["measures"])))
    if "over_declared" in row["concerns"] and slots:
        longest = max(slots, key=lambda slot: 0 if slot.night else slot.least)
        row["measures"][longest.measure]["flags"].append("over_declared")
    return embed(excerpt(row | {"timeline": list(map(vars, slots))}))
