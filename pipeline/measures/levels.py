"""Read a measure that is only words: a heat level, boiling, room temperature or overnight."""

from pipeline.measures.durations import finish
from pipeline.measures.numbers import FIGURE_STARTS
from pipeline.measures.sentences import GUESS, LIKELY, SURE, Sentence, Span

_BETWEEN = {
    frozenset({"medium", "high"}): "medium-high",
    frozenset({"medium", "hot"}): "medium-high",
    frozenset({"medium", "low"}): "medium-low",
}
_DEVICES = ("grill", "appliance", "pan", "oven", "flame")


def read_state(s: Sentence, i: int, floor: int) -> Span | None:
    """A phrase from [states]. A look-alike comes back with no kind, so that the caller steps over it."""
    found = s.language.states.at(s.words, i)
    if found is None:
        return None
    end, state = found
    if state == "one_word":
        return Span(i, end, "") if s.touches(i + 1) else None
    if state == "none":
        return Span(i, end, "")
    if state == "overnight":
        return finish(s, Span(i, end, "duration", flags=["overnight"]), floor)
    if state == "vague":
        return finish(s, Span(i, end, "duration"), floor).doubted(LIKELY)
    if state == "room":
        return Span(i, end, "temperature", level="room", role="ambient")
    if state in ("low", "medium-low", "medium", "medium-high", "high"):
        return Span(i, end, "temperature", level=state)
    span = Span(i, end, "temperature", level="boil" if "boil" in state else "simmer", role="liquid")
    span.describes = state in ("boiling", "boiled")
    is_gentle = s.starts("gently", end) or s.follows("gently", i)
    if is_gentle:
        span.start, span.end, span.level = max(s.back("gently", i), floor), s.skip("gently", end), "simmer"
    elif span.level == "boil" and s.language.has_role_rules:  # the span is the word
        span.start = next((at for at in range(i, end) if s.words[at].startswith(s.language.boil_roots)), end - 1)
        span.end = span.start + 1
    is_adjective = span.describes and not s.is_gap(end)
    is_denied = s.is_negated(span.start, 3) if is_adjective else s.is_negated(span.start, 7) or s.is_forbidden(i)
    if is_denied or s.starts("not_after_verb", end):
        return span.doubted(LIKELY, keep=False)
    if state == "bubble" or (state == "cook_or_boil" and is_gentle):
        return span.doubted(GUESS, keep=is_gentle or s.near("let", span, 8, 2))
    if state == "cook_or_boil":
        if any(s.starts("boil_particle", at) and s.is_gap(at + 1) for at in range(end, min(end + 3, s.size))):
            return span.doubted(GUESS)  # "kog suppen op"
        return span.doubted(GUESS, keep=_is_liquid_itself(s, span))
    if state == "boiled":
        return span.doubted(GUESS, keep=s.follows("has", i) or (s.starts("water", end) and s.follows("just", i)))
    if s.follows("short_of", span.start) or s.follows("short_of", i):
        return span.doubted(GUESS)
    return span.doubted(LIKELY) if is_gentle or s.near("misleading", span, 0) else span


def _is_liquid_itself(s: Sentence, span: Span) -> bool:
    """In German, "das Wasser kochen" boils; "die Nudeln in Wasser kochen" cooks."""
    for at in *range(span.start - 1, max(span.start - 5, -1), -1), *range(span.end, span.end + 3):
        if at >= span.end and not s.words[at].isalpha():
            break
        if at < span.start and s.follows("it_boils", span.end) and any("while" in t for t in s.cues_after(at, 1)):
            return True  # "i vannet når det koker"
        if any("liquid" in tags for tags in s.cues_after(at, 1)):
            return not any(s.follows("inside", at - back) for back in range(min(4, at + 1)))
    return s.near("until", span, 4) or s.follows("it_boils", span.end) or s.near("let", span, 4, 1)


def read_level(s: Sentence, i: int, floor: int) -> Span | None:
    words, levels = s.words, s.language.levels
    found = levels.at(words, i)
    if found is None:
        return None
    end, level = found
    at = end + 1 if words[end] == "/" else max(s.skip("to", end), s.skip("or", end))
    if not s.starts("heat", at) and (second := levels.at(words, at)):  # "medium-high", "low to medium"
        if not s.starts("or", end):
            level = _BETWEEN.get(frozenset({level, second[1]}), level)
        end = second[0]
    span = Span(i, end, "temperature", level="high" if level == "hot" else level)
    if s.starts("not_heat", end) or s.follows("not_heat", s.back("level_padding", i)):
        return Span(i, end, "")
    noun = _with_noun(s, span, floor)
    if noun is None and s.starts("on", found[0]) and any("change" in tags for tags in s.cues_after(i, 1)):
        return None  # the verb of "baja a medio"
    if level == "hot" and noun == "heat" and (s.follows("fire", span.end) or s.starts("fire", span.start)):
        noun = "fire"
    if level == "hot" and (noun != "fire" or s.follows("already", i)):
        return None
    if noun is None and s.follows("pan_heat", end) and (s.near("pan", span, 1, 3) or s.near("flame", span, 0)):
        span.end += not s.is_gap(end)  # "a medium-hot pan"
        return span.doubted(LIKELY)
    if s.language.bounds.at(words, i) and _is_bound(s, span, noun):
        return None
    if noun == "fire":
        is_measured = s.language.scales.before(words, i) or s.follows("degrees", i)  # "im 190 °C heißen Ofen"
        return span.doubted(SURE, keep=False) if is_measured else span.doubted(LIKELY)
    if noun == "heat":
        span.doubted(LIKELY if s.near("misleading", span, 0) else SURE)  # "basse température" names a method too
        return span.doubted(LIKELY, keep=not s.is_negated(span.start, 2)) if s.is_negated(span.start, 4) else span
    return _bare(s, span, is_setting=noun == "setting")


def _is_bound(s: Sentence, span: Span, noun: str | None) -> bool:
    """As in "max 26 grader" and "a maximum temperature of 40°C"."""
    if noun is None:
        return s.words[span.end][:1] in FIGURE_STARTS | {"+"} or s.starts("counted", span.end)
    return s.starts("counted", span.end) and s.words[span.end + 1][:1] in FIGURE_STARTS


def _with_noun(s: Sentence, span: Span, floor: int) -> str | None:
    """Widen the span over "heat", "oven" or "setting" on either side, and return the noun's list."""
    after = s.skip("level_padding", span.end + (s.words[span.end] in (",", "-", ")")))
    if (s.words[span.end] == "," and after == span.end + 1) or s.starts("on", span.end):  # "baja a fuego medio"
        after = span.end
    before = s.back("level_padding", s.back("level_padding", span.start))
    for key in "heat", "fire", "setting":
        if (end := s.skip(key, after)) > after and not s.starts("not_heat", after):
            span.end = end
            return key
    for key in "heat", "fire", "setting":
        start = s.back(key, before)
        if not floor <= start < before or s.follows("not_heat", before):
            continue
        if s.starts("noun_first", start) or (s.is_gap(span.end) and not s.follows("article", span.start)):
            span.start = start
            return key
    return None


def _bare(s: Sentence, span: Span, is_setting: bool) -> Span | None:
    """Keep "reduce the heat to low" and "microwave on high", but not "beat on high" or "a medium bowl"."""
    before = s.back("level_padding", span.start)
    introduced = s.follows("on", before) or s.follows("on", span.start)
    introduced = introduced or (s.follows("or", span.start) and s.starts("during", span.end))  # "or high for 4 hours"
    is_button = s.written(span.start).isupper() and not s.text.isupper()  # "cook HIGH 3 hours"
    is_told = s.follows("cook_verb", span.start) and (s.starts("during", span.end) or s.words[span.end].isdigit())
    introduced = introduced or is_button or is_told  # "cook low for 7 hours"
    closed = s.is_gap(span.end) or s.words[span.end][:1].isdigit() or (s.language.verb_last and introduced)
    if not is_setting and not (introduced and closed):
        is_compound = span.level in ("medium-low", "medium-high")
        return span.doubted(GUESS) if is_compound and closed and s.language.has_role_rules else None
    if not is_setting and s.near("speed", span, 3):
        return span.doubted(SURE, keep=False)
    if s.near("appliance", span, 6, 4) and not s.near("speed", span, 6):
        return span.doubted(LIKELY)
    for tags in s.cues_before(span.start, 40) + s.cues_after(span.end, 10):
        if "mixer" in tags or "prep" in tags:
            if "mixer" not in tags and (s.near("appliance", span, 20, 8) or s.near("flame", span, 6, 6)):
                return span.doubted(GUESS)
            return span.doubted(LIKELY, keep=False)
        if "cook" in tags or not tags.isdisjoint(_DEVICES):
            if s.follows("case", span.start) and not s.near("preheat", span, 6):  # "135°F for medium"
                return span.doubted(GUESS, keep=False)
            if s.near("core", span, 12) or s.near("probe", span, 12):
                return span.doubted(GUESS, keep=False)
            turned = s.follows("heat", s.back("on", before))
            return span.doubted(SURE if turned and not s.language.verb_last else LIKELY)
    if s.near("mix", span, 12, 8) or s.follows("case", span.start):
        return span.doubted(GUESS, keep=False)
    return span.doubted(GUESS, keep=is_setting or s.near("change", span, 6, 3))
