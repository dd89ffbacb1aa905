"""Tokens, their offsets and their windows, with the shipped tagger's real tokenizer."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.model.locate import fetch_tokenizer
from pipeline.runtime.resolve import find_model
from pipeline.settings import Settings
from pipeline.tagging.tokens import WINDOW, Tokenizer, whole_words

PIECES = st.sampled_from(["Bake it. ", "1½ h ", "大火煮开。", "🍲", "\u200b", " ", "\n", "ساعتين ", "</s>", "x" * 90])
STEPS = st.lists(st.tuples(st.lists(PIECES, min_size=1, max_size=6), st.integers(1, 60)), min_size=1, max_size=4)


@pytest.fixture(scope="module")
def tokenizer():
    return Tokenizer(fetch_tokenizer(find_model(Settings())))


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(STEPS)
def test_windows_hold_every_token_once_and_any_span_has_rows(tokenizer, parts):
    steps = ["".join(pieces) * times for pieces, times in parts]
    tokens = tokenizer.read(steps, range(len(steps)))
    inputs = tokenizer.inputs(tokens)
    assert [token for window in inputs for token in window[1:]] == tokens.ids
    assert max(map(len, inputs)) <= WINDOW
    for number, step in enumerate(steps):
        for start in (0, len(step) // 2, len(step) - 1):
            rows = tokens.rows_at(number, start, start + 1)
            assert rows and rows[0] in tokens.steps[number] and rows[-1] in tokens.steps[number]


def test_windows_end_with_a_step_or_else_a_sentence(tokenizer):
    steps = ["Stir the pot well. " * 40, "Stir the pot well. " * 100]
    tokens = tokenizer.read(steps, [0, 1])
    first, second, *_ = tokens.windows()
    assert first.stop == tokens.steps[1].start
    assert steps[1][: tokens.ends[second[-1]]].endswith("well.")


@pytest.mark.parametrize(
    ("step", "part", "whole"),
    [
        ("Let it simmer, covered", " sim", "simmer"),
        ("Add the Zwiebelwürfel, stir", "würfel,", "Zwiebelwürfel"),
        ("प्याज़ भूनें और", "भून", "भूनें"),
        ("小火炖两小时", "炖", "炖"),
    ],
)
def test_quotes_are_whole_words_where_the_script_has_spaces(step, part, whole):
    start = step.index(part)
    assert step[slice(*whole_words(step, start, start + len(part)))] == whole
