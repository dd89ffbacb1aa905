"""Each rule's example is its test."""

import re
from dataclasses import replace

import pytest

from pipeline.measures import select
from pipeline.measures.roles import heat_roles, pairs, time_roles
from pipeline.measures.roles.rules import Rule, Where

TABLES = [
    (module, name)
    for module in (heat_roles, time_roles, pairs)
    for name, value in vars(module).items()
    if isinstance(value, tuple) and isinstance(value[0], Rule | Where)
]


def rules_of(table):
    for entry in table:
        yield from [entry] if isinstance(entry, Rule) else rules_of(entry.rules)


RULES = list(dict.fromkeys(rule for module, name in TABLES for rule in rules_of(getattr(module, name))))


def swapped(table, rule, others):
    """The table with those others in the rule's place."""
    return tuple(
        new
        for entry in table
        for new in (
            [replace(entry, rules=swapped(entry.rules, rule, others))]
            if isinstance(entry, Where)
            else (others if entry is rule else [entry])
        )
    )


def verdict(rule, others):
    """On the span that the rule's example marks."""
    language, text = re.fullmatch(r"(?:([a-z]{2}): )?(.*)", rule.example).groups("en")
    marked = text.split("¶")
    step = next(n for n, words in enumerate(marked) if "[" in words)
    start, end = marked[step].index("["), marked[step].index("]") - 1
    with pytest.MonkeyPatch.context() as patch:
        for module, name in TABLES:
            patch.setattr(module, name, swapped(getattr(module, name), rule, others))
        proposals = select([re.sub(r"[][]", "", words) for words in marked], None, language).proposals
    [found] = [p for p in proposals if (p.measure.step, p.measure.char_start, p.measure.char_end) == (step, start, end)]
    assert found.keep
    return found.measure.role, found.confidence


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_rule_decides_its_example_and_is_needed_for_it(rule):
    given = []

    def role(context):
        given.append(rule.role if isinstance(rule.role, str) else rule.role(context))
        return given[-1]

    with_it = verdict(rule, [replace(rule, role=role)])
    assert with_it[0] in given
    assert verdict(rule, []) != with_it


def test_every_rule_has_a_name_of_its_own():
    assert len({rule.name for rule in RULES}) == len(RULES) > 50
