"""Group a sentence's cues into the clauses on either side of a span."""

from dataclasses import dataclass

from pipeline.measures.languages.wordlists import Tags
from pipeline.measures.sentences import Sentence, Span

_JOINTS = frozenset({"stop", "and", "then", "until", "while"})


@dataclass(slots=True)
class Clause:
    cues: list[Tags]  # nearest to the span first
    subordinate: bool = False  # "until golden", "while it cools"


def clauses_before(s: Sentence, span: Span) -> list[Clause]:
    """The span's own clause up to the span, then the ones before it."""
    cues = s.cues_before(span.start)
    if all(map(_JOINTS.isdisjoint, cues)):
        return [Clause(cues)]
    clauses, run = [Clause([])], 0
    for tags in cues:
        if tags.isdisjoint(_JOINTS):
            clauses[-1].cues.append(tags)
            continue
        if "until" in tags or "while" in tags:  # it governs all that "and" joins to it, but for the span's own verb
            for clause in clauses[max(run, 1) if len(clauses) > 1 else 0 :]:
                clause.subordinate = len(clauses) > 1 or "until" in tags
        if "and" not in tags:
            run = len(clauses)
        clauses.append(Clause([]))
    return clauses


def clauses_after(s: Sentence, span: Span) -> list[Clause]:
    """The rest of the span's own clause, then the ones after it as far as a "then"."""
    clauses = [Clause([])]
    for tags in s.cues_after(span.end, 20) if s.places and span.end <= s.places[-1] else ():
        if tags.isdisjoint(_JOINTS):
            clauses[-1].cues.append(tags)
        elif "then" in tags:
            break
        else:
            clauses.append(Clause([], subordinate="until" in tags or "while" in tags))
    return clauses
