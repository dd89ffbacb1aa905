"""Cooklang: a paragraph is a step, with its ingredients, pans and timers marked."""

import re

from pipeline.records import ReadOptions
from pipeline.sources.entries import Entry
from pipeline.sources.formats.yaml_files import front_matter
from pipeline.sources.recipes import entry_from
from pipeline.sources.steps import check_size

_COMMENT = re.compile(
    r"\[-(?:(?!\[-).)*?-\]|^ *(?:--|//)[^\n]*\n?|(?<!\d)--[^\n]*|--(?!\d)[^\n]*", re.DOTALL | re.MULTILINE
)
_METADATA = re.compile(r"^>>([^:\n]++):(.*)", re.MULTILINE)
# Metadata, the names of sections, and notes, which run to the end of their paragraph.
_NOT_A_STEP = re.compile(r"^[ \t]*(?:>>|=).*|(?:\A|(?<=\n\n))[ \t]*>.*(?:\n[ \t]*[^\s=].*)*|^[ \t]*>.*", re.MULTILINE)
_MARKED = re.compile(
    r"(?<!\\)(?:(?P<sign>[@#~])[@&?+-]*+(?:\([=~]*\d+\))?(?P<name>(?![\s\d])[^@#~{}\n]*+|\d[^@#~{}\n.,]*+)\{(?P<amount>[^{}]*)\}"
    r"|[@#][@&?+-]*(?=[^\W\d])|~(?=[^\W\d]))|\\(?=[@#~\n])"
)


def read_cooklang(text: str, name: str, options: ReadOptions) -> list[Entry]:
    """`name` is the file's, which is the title unless the recipe gives one."""
    check_size(len(text), "text")
    fields, text = front_matter(text)
    text = _COMMENT.sub("", text)
    fields = {key.strip(): value.strip() for key, value in _METADATA.findall(text)} | fields
    paragraphs = re.split(r"\n\s*\n", _NOT_A_STEP.sub("", text))
    steps = [step for paragraph in paragraphs if (step := " ".join(_MARKED.sub(_shown, paragraph).split()))]
    ingredients = [mark["name"] for mark in _MARKED.finditer(text) if mark["sign"] == "@"]
    has_title = any(str(key).lower() == "title" for key in fields)
    fields |= {"ingredients": ingredients, "directions": steps} | ({} if has_title else {"title": name})
    return [entry_from(fields, options, is_clean=True)]


def _shown(mark: re.Match[str]) -> str:
    if not mark["sign"]:
        return ""
    name, amount = mark["name"].rpartition("|")[2].strip(), mark["amount"].strip("= ").replace("%", " ")
    if mark["sign"] == "~":
        return amount or name
    name = name.rpartition("/")[2] if name.startswith(("./", "../")) else name  # another recipe
    gap = " " if mark.string.startswith("(", mark.end()) else ""  # before `(peeled)`
    return (f"{name} ({amount})" if "°" in amount else name) + gap
