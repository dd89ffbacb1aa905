"""Stored rows carry these strings. If one changes, every user of that task has to pass --redo."""

import pytest

from pipeline.model.locate import Model
from pipeline.runtime.resolve import make_task
from pipeline.settings import Settings

DRAWING = {"temperature": 0.5, "top_k": 3, "top_p": 0.9, "repetition_penalty": 1.2, "seed": 7, "max_new_tokens": 9}
KEYS = ("city=where", "guests:int", "course:a|b")


@pytest.mark.parametrize(
    ("settings", "version"),
    [
        (Settings("generate"), "generate ab58a3f79c6f"),
        (
            Settings("generate", prefix="Go on.", chat=True, stop=(",",), seq_length=99, **DRAWING),
            "generate 40423d2a79c5",
        ),
        (Settings("fill", keys=("city",)), "fill f9a611310784"),
        (Settings("fill", keys=KEYS, grounded=True, max_value_tokens=9, seq_length=99), "fill 6b8c2b67ce07"),
    ],
)
def test_the_extractor_is_that_of_the_release(settings, version):
    assert make_task(settings, Model("any")).version == f"any + {version}"
