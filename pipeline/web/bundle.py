"""Joins the files in `static/` into pages that load nothing from elsewhere."""

import base64
import hashlib
import json
from functools import cache
from importlib.resources import files
from string import Template

_SHARED = ("format.js", "faults.js", "steps.js", "timeline.js", "recipe.js")
_FOR_COOKING = ("memory.js", "bell.js", "countdown.js", "planner.js", "request.js")


@cache
def try_page() -> str:
    """The page for `GET /`."""
    examples = json.loads(_read("examples.json"))
    return assemble("try", "Recipe measures", embed(examples), connect="'self'", scripts=_FOR_COOKING)


def embed(value: object) -> str:
    """JSON that cannot end the script element that holds it."""
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")


def assemble(name: str, title: str, data: str, *, connect: str = "'none'", scripts: tuple[str, ...] = ()) -> str:
    """One HTML document from `name`.html, .css and .js and the shared rendering. `data` comes from `embed`."""
    style = _read("shared.css") + _read(f"{name}.css")
    script = "\n".join(_read(file) for file in (*_SHARED, *scripts, f"{name}.js"))
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; connect-src {connect}; "
        "img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    return Template(_read("frame.html")).substitute(
        title=title, policy=policy, style=style, body=_read(f"{name}.html"), data=data, script=script
    )


def _read(name: str) -> str:
    return (files("pipeline.web") / "static" / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
