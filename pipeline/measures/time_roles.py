"""Say what a time is spent on: by the words beside it, then by its verb, then by whether the heat is on."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from pipeline.measures.durations import SECONDS
from pipeline.measures.recipe import Recipe
from pipeline.measures.sentences import GUESS, LIKELY, SURE, Sentence, Span
from pipeline.measures.wordlists import Tags

_VERBS = frozenset({"cook", "wait", "prep", "store"})
_BREAKS = frozenset({"stop", "and", "then", "until", "while"})
_HEAT = frozenset({"flame", "oven", "grill", "appliance", "cooked"})
_HEAT_ON = frozenset({"cook", "flame", "pan", "cooked"})
_HEAT_OFF = frozenset({"off", "bowl", "wait", "cold", "prep", "mixer"})


@dataclass(slots=True)
class _Clause:
    cues: list[Tags] = field(default_factory=list)  # nearest to the time first
    subordinate: bool = False  # "until golden", "while it cools"


def time_role(recipe: Recipe, index: int, s: Sentence, span: Span, heats: list[Span]) -> tuple[str, int]:
    """`heats` are the temperatures beside the time."""
    start = s.back("about", span.start)
    before = s.back("about", s.back("padding", start))
    after = s.skip("or_so", s.skip("padding", span.end))
    after += s.words[after] in ("-", ")")
    lasts = s.follows("during", before)
    if s.starts("timing_after", after):
        return "timing", LIKELY
    if s.follows("timing_before", before) or s.follows("timing_before", start) or s.starts("timing_before", span.start):
        return "timing", SURE if s.follows("every", before) else LIKELY
    earlier, later = _clauses_before(s, span), _clauses_after(s, span)
    own = frozenset().union(*earlier[0].cues, *later[0].cues)
    if s.starts("ahead", after) or s.follows("ahead_before", before):
        if "make" in own or "store" in own or "can" in own or span.low is None:
            return "storage", SURE if "can" in own and "make" in own else LIKELY
        if "wait" in own and _seconds(span) >= 3600:
            return "wait", GUESS
        return "timing" if _seconds(span) < 4 * 3600 else "storage", GUESS
    if s.starts("before", after) and not lasts:
        verb = next((tags for tags in earlier[0].cues if tags & _VERBS or tags & {"move", "make", "let"}), None)
        if verb is None and s.language.verb_last and later[0].cues:
            verb = next((tags for tags in reversed(later[0].cues) if tags & {"move", "make", "let", "wait"}), None)
        if verb and "make" in verb:
            return "storage" if "can" in own or _seconds(span) >= 4 * 3600 else "timing", GUESS
        if verb is None or "move" in verb or "preheat" in verb or earlier[0].subordinate:
            if not (earlier[0].subordinate and len(earlier[0].cues) > 0):
                return "timing" if span.low is not None or span.high is None or verb else "storage", GUESS
        later = [_Clause()]
    is_hot = any(heat.keep and heat.role not in ("ambient", "food") and _is_hot(heat) for heat in heats)
    role, doubt, verb = _by_verb(recipe, index, s, earlier, later, is_hot)
    if s.starts("before", after) and not lasts:
        doubt = max(doubt, LIKELY)
    return _kept_or_left(s, span, role, doubt, verb, own)


def _seconds(span: Span) -> float:
    return (span.high or span.low or 0) * SECONDS[span.unit] if span.unit else 0


def _is_hot(heat: Span) -> bool:
    return heat.level is not None or (heat.low or heat.high or 0) > (110 if heat.unit == "fahrenheit" else 36)


def _kept_or_left(s: Sentence, span: Span, role: str, doubt: int, verb: Tags, own: Tags) -> tuple[str, int]:
    """Tell `storage` from `wait`, which share their verbs, and doubt a time that is odd for its role."""
    seconds, is_limit = _seconds(span), span.low is None and span.high is not None
    is_long = seconds >= 86400 or any(u and SECONDS[u[1].name] >= 86400 for u in [s.language.units.before(s.words, span.end)])
    if role == "storage":
        if "keep" in verb and not is_limit and not is_long and "can" not in own:
            return "wait", GUESS
        return "storage", SURE if is_limit and is_long else LIKELY
    is_parked = role != "wait" or "chill" in verb or "wait" not in verb
    if is_limit and role == "wait" and (is_parked or "can" in own):
        return "storage", LIKELY if is_long else GUESS
    if is_long and is_parked:
        if is_limit or seconds >= 7 * 86400 or "can" in own or s.near("store", span, 25, 12):
            return "storage", GUESS
        return ("wait" if role == "wait" or span.high is None and span.low else "storage"), GUESS
    if "overnight" in span.flags and role == "wait" and "can" in own and "chill" in verb:
        return "storage", GUESS
    if role != "wait" and ("overnight" in span.flags or (role == "prep" and seconds > 3600)):
        return ("cook" if "cook" in verb and doubt == SURE else "wait"), GUESS
    return role, max(doubt, LIKELY) if is_limit or is_long else doubt


def _clauses_before(s: Sentence, span: Span) -> list[_Clause]:
    """The time's own clause up to the time, then the ones before it."""
    clauses, run = [_Clause()], 0
    for tags in s.cues_before(span.start):
        if tags.isdisjoint(_BREAKS):
            clauses[-1].cues.append(tags)
            continue
        if "until" in tags or "while" in tags:  # it governs all that "and" has joined to it, but for the time's own verb
            for clause in clauses[max(run, 1) if len(clauses) > 1 else 0 :]:
                clause.subordinate = len(clauses) > 1 or "until" in tags
        if "and" not in tags:
            run = len(clauses)
        clauses.append(_Clause())
    return clauses


def _clauses_after(s: Sentence, span: Span) -> list[_Clause]:
    clauses = [_Clause()]
    for tags in s.cues_after(span.end):
        if tags.isdisjoint(_BREAKS):
            clauses[-1].cues.append(tags)
        elif "then" in tags:
            break
        else:
            clauses.append(_Clause(subordinate="until" in tags or "while" in tags))
    return clauses


def _candidates(s: Sentence, earlier: list[_Clause], later: list[_Clause]) -> Iterator[tuple[list[Tags], int]]:
    """The cues of each clause that may govern the time, the likeliest first, with the doubt in that."""
    own = [] if earlier[0].subordinate else earlier[0].cues
    yield (later[0].cues + own if s.language.verb_last else own + later[0].cues), SURE
    if s.language.verb_last and not any(clause.cues for clause in earlier[:1]):
        yield from ((clause.cues, LIKELY) for clause in later[1:2] if not clause.subordinate)
    is_tail = earlier[0].subordinate or not earlier[0].cues  # "..., about 5 minutes"
    for clause in earlier[1:]:
        if not clause.subordinate:
            yield clause.cues, SURE if is_tail else LIKELY
            is_tail = is_tail and not any("move" in tags for tags in clause.cues)
    if s.language.verb_last:
        yield from ((clause.cues, GUESS) for clause in later[1:] if not clause.subordinate)


def _by_verb(
    recipe: Recipe, index: int, s: Sentence, earlier: list[_Clause], later: list[_Clause], is_hot: bool
) -> tuple[str, int, Tags]:
    ends = frozenset().union(*(tags for c in earlier + later[:3] if c.subordinate for tags in c.cues))
    stirred = False
    for cues, doubt in _candidates(s, earlier, later):
        if not cues:
            continue
        every = frozenset().union(*cues)
        verbs = [tags for tags in cues if not tags.isdisjoint(_VERBS)]
        if verbs:
            role = _verb_role(verbs[0], every, is_hot)
            if stirred or role not in verbs[0] or any(role not in verb for verb in verbs) or "no" in every:
                doubt = max(doubt, LIKELY)
            if role != "cook" and (is_hot or "cooked" in ends) or role == "cook" and "cold" in every:
                doubt = max(doubt, LIKELY)
            return role, doubt, verbs[0]
        if "cold" in every and "off" not in every or "place" in every:
            return "wait", LIKELY, every
        if "mix" in every and "stirring" not in every:
            return _stirred(recipe, index, earlier, every, ends, is_hot)
        if "off" in every:
            return "prep" if stirred else "wait", GUESS, every
        if not every.isdisjoint(_HEAT) or (is_hot and "let" in every):
            return "cook", LIKELY, every
        if "let" in every:
            is_cooking = "cooked" in ends or "pan" in every and _is_heat_on(recipe, index, earlier)
            return "cook" if is_cooking else "wait", GUESS, every
        if "mixer" in every or "speed" in every:
            return "cook" if is_hot else "prep", LIKELY, every
        stirred = stirred or "mix" in every
    if is_hot or "cooked" in ends or "cook" in ends:
        return "cook", LIKELY, ends
    if stirred:
        return _stirred(recipe, index, earlier, ends, ends, is_hot)
    if "wait" in ends or "rested" in ends:
        return "wait", GUESS, ends
    return _by_earlier_sentence(recipe, index, earlier)


def _verb_role(verb: Tags, clause: Tags, is_hot: bool) -> str:
    if "store" in verb:
        return "cook" if "keep" in verb and (is_hot or not clause.isdisjoint(_HEAT)) else "storage"
    if "cook" in verb:
        return "wait" if "residual" in clause else "cook"
    if "prep" in verb:
        return "cook" if is_hot and "flame" in clause else "prep"
    return "wait"


def _stirred(
    recipe: Recipe, index: int, earlier: list[_Clause], clause: Tags, ends: Tags, is_hot: bool
) -> tuple[str, int, Tags]:
    """Stirring is `cook` on the heat and `prep` off it."""
    if "off" in clause or "mixer" in clause and not is_hot:
        return "prep", LIKELY, clause
    if is_hot or "cooked" in ends or "cook" in ends or not clause.isdisjoint(_HEAT):
        return "cook", LIKELY, clause
    if "whipped" in ends or "whipped" in clause:
        return "prep", LIKELY, clause
    return "cook" if _is_heat_on(recipe, index, earlier) else "prep", GUESS, clause


def _history(recipe: Recipe, index: int, earlier: list[_Clause]) -> Iterator[Tags]:
    for clause in earlier:
        yield from clause.cues
    for sentence in recipe.earlier(index):
        cues = sentence.cues_before(sentence.size)
        if not any("oven" in tags for tags in cues) or not any("preheat" in tags for tags in cues):
            yield from cues


def _is_heat_on(recipe: Recipe, index: int, earlier: list[_Clause]) -> bool:
    for tags in _history(recipe, index, earlier):
        if not tags.isdisjoint(_HEAT_OFF):
            return False
        if not tags.isdisjoint(_HEAT_ON):
            return True
    return False


def _by_earlier_sentence(recipe: Recipe, index: int, earlier: list[_Clause]) -> tuple[str, int, Tags]:
    """For a time with no verb of its own: "this takes about 5 minutes"."""
    for tags in _history(recipe, index, earlier):
        if not tags.isdisjoint(_VERBS):
            return _verb_role(tags, tags, False).replace("storage", "wait"), GUESS, tags
        if "cold" in tags or "off" in tags:
            return "wait", GUESS, tags
        if "mix" in tags and not _is_heat_on(recipe, index, earlier):
            return "prep", GUESS, tags
        if not tags.isdisjoint(_HEAT):
            break
    return "cook", GUESS, frozenset()
