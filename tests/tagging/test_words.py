"""Tokens from memory are those that the library gives for the whole step."""

import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.model.locate import fetch_tokenizer
from pipeline.runtime.resolve import find_model
from pipeline.settings import Settings
from pipeline.tagging import words
from pipeline.tagging.words import Words

PIECES = st.sampled_from([" ", " ", "Bake", "1½", "°F.", "варить", "x" * 50, "\n", "\xa0", "´", "\x01", "\u0301", "煮"])


@pytest.fixture(scope="module")
def library():
    return tokenizers.Tokenizer.from_file(str(fetch_tokenizer(find_model(Settings()))))


def assert_same(remembering, library, step):
    whole = library.encode(step, add_special_tokens=False)
    ids, starts, ends = remembering.encode(step)
    assert (ids, list(zip(starts, ends, strict=True))) == (whole.ids, whole.offsets)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(PIECES, max_size=8).map("".join))
def test_any_step(library, step):
    assert_same(Words(library), library, step)


def test_every_character_of_the_small_scripts_beside_a_space(library):
    remembering = Words(library)
    for sign in map(chr, range(0x2200)):
        assert_same(remembering, library, f"{sign} a{sign} {sign}b  {sign}")
    assert " aж" in remembering


def test_the_memory_is_bounded(library, monkeypatch):
    monkeypatch.setattr(words, "_REMEMBERED", 10)
    remembering = Words(library)
    assert_same(remembering, library, " ".join(map(str, range(95))) + " " + "x" * 500)
    assert 0 < len(remembering) <= 10 and max(map(len, remembering)) < 500


def test_a_base_whose_tokens_span_words():
    pieces = [("?", 0.0), (" ", -1.0), ("in", -1.0), ("the", -1.0), ("in the", -1.0)]
    library = tokenizers.Tokenizer(tokenizers.models.Unigram(pieces, 0))
    assert Words(library).encode("in the") == ([4], [0], [6])


def test_a_skipped_sentence_costs_no_tokens_on_a_base_that_keeps_spaces():
    library = tokenizers.ByteLevelBPETokenizer()
    library.train_from_iterator(["Bake it. Cool it."] * 3, show_progress=False)
    step = "Bake it." + " " * 30 + "Cool it."
    ids, starts, ends = Words(library).encode(step)
    assert ids == library.encode("Bake it. Cool it.").ids
    assert "".join(step[start:end] for start, end in zip(starts, ends, strict=True)) == "Bake it. Cool it."
