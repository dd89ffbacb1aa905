"""Which sentences the tagger reads."""

import pytest

from pipeline.measures.types import Unread
from pipeline.tagging.passages import passages

STEP = "Peel them. Slice them. Oil a tray. Bake 20 minutes. Serve."


@pytest.mark.parametrize(
    ("times", "others", "read"),
    [
        (["20 minutes"], [], "           Slice them. Oil a tray. Bake 20 minutes."),
        ([], ["20 minutes"], "                                   Bake 20 minutes."),
        (["Peel"], ["Serve"], "Peel them.                                          Serve."),
        ([], ["tray. Bake"], "                       Oil a tray. Bake 20 minutes."),
    ],
)
def test_a_time_keeps_two_sentences_before_it_and_every_word_keeps_its_place(times, others, read):
    def spans(texts):
        return [Unread(1, STEP.index(text), STEP.index(text) + len(text)) for text in texts]

    assert passages(["Wash up.", STEP], spans(times), spans(others)) == {1: read}
