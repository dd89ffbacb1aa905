"""Stored rows carry these strings. If one changes, every user of that task has to pass --redo."""

import pytest

from pipeline.model.locate import Model
from pipeline.runtime.resolve import make_task
from pipeline.settings import Settings

DRAWING = {"temperature": 0.5, "top_k": 3, "top_p": 0.9, "repetition_penalty": 1.2, "seed": 7, "max_new_tokens": 9}


@pytest.mark.parametrize(
    ("settings", "version"),
    [
        (Settings("generate"), "generate ab58a3f79c6f"),
        (
            Settings("generate", prefix="Go on.", chat=True, stop=(",",), seq_length=99, **DRAWING),
            "generate 40423d2a79c5",
        ),
    ],
)
def test_the_extractor_is_that_of_the_release(settings, version):
    assert make_task(settings, Model("any")).version == f"any + {version}"


def test_whatever_shapes_a_filled_row_changes_its_extractor():
    city = {"keys": ("city",)}
    options = [
        city,
        {"keys": ("city=where",)},
        city | {"grounded": False},
        city | {"max_value_tokens": 9},
        city | {"seq_length": 999},
        city | {"examples": ({"text": "In Oslo.", "city": "Oslo"},)},
        {"schema": {"properties": {"city": {"type": "string", "maxLength": 9}}}},
        {"schema": {"properties": {"city": {"type": "string"}}, "required": ["city"]}},
    ]
    assert len({make_task(Settings("fill", **given), Model("any")).version for given in options}) == len(options)
