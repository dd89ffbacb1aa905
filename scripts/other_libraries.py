"""Runs another library for the benchmark, in that library's own environment: `python other_libraries.py NAME`.

It reads two lists of recipes, of which the first warms the library up and the second is timed. It prints the CPU
seconds and, for each step, what was found: [start, end, low, high, unit]. A vague time has no low or high.
"""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from functools import cache

Hit = tuple[int, int, float | None, float | None, str]
Finder = Callable[[str, str], Iterator[Hit]]

_CULTURES = {"es": "es-es", "fr": "fr-fr", "pt": "pt-br", "zh": "zh-cn"}  # all that its Python packages add to English
_TIMEX = {"TS": "second", "TM": "minute", "TH": "hour", "D": "day", "W": "week", "M": "month", "Y": "year"}
_VAGUE = re.compile(r"\b(few|several|some|couple|quelques|plusieurs|unos|unas)\b")  # it takes these for 2 or 3


def recognizers(dates: bool) -> Finder:
    """Its documented model also looks for dates and clock times. Without `dates`, only its duration parts run."""
    from recognizers_date_time import DateTimeRecognizer
    from recognizers_number_with_unit import NumberWithUnitRecognizer

    @cache
    def models(culture: str) -> tuple:
        times = "en-us" if culture == "pt-br" else culture  # its Portuguese model of times is empty
        return DateTimeRecognizer(times).get_datetime_model(), NumberWithUnitRecognizer(culture).get_temperature_model()

    def timexes(model, step: str) -> Iterator[tuple[int, int, str]]:
        if dates or not hasattr(model.extractor.config, "duration_extractor"):
            for found in model.parse(step):
                for value in (found.resolution or {}).get("values", [])[:1]:
                    if value["type"] != "timerange":
                        yield found.start, found.end + 1, value.get("timex") or ""
            return
        for span in model.extractor.config.duration_extractor.extract(step.lower()):
            yield span.start, span.start + span.length, model.parser.config.duration_parser.parse(span).timex_str or ""

    def find(step: str, language: str) -> Iterator[Hit]:
        times, temperatures = models(_CULTURES.get(language, "en-us"))
        for found in temperatures.parse(step):
            if found.resolution and found.resolution["value"]:
                value = float(found.resolution["value"].replace(",", "."))
                unit = {"C": "celsius", "F": "fahrenheit"}.get(found.resolution["unit"].split()[-1][0], "degree")
                yield found.start, found.end + 1, value, value, unit
        for start, end, timex in timexes(times, step):
            for clock, parts in re.findall(r"P(T?)((?:[\d.]+[A-Z])+)", timex):
                for number, letter in re.findall(r"([\d.]+)([A-Z])", parts):
                    value = None if _VAGUE.search(step[start:end].lower()) else float(number)
                    yield start, end, value, value, _TIMEX.get(clock + letter, "")

    return find


def quantulum(classifier: bool) -> Finder:
    import quantulum3.classifier
    from quantulum3 import parser

    quantulum3.classifier.USE_CLF = classifier  # False is what it sets when installed without that extra

    def find(step: str, language: str) -> Iterator[Hit]:
        for found in parser.parse(step):  # it has English only
            # It gives "minute of arc ampere-turn" for "minutes at", and "degree angle degree Celsius" for "degrees C".
            name = found.unit.name.lower().removeprefix("per ")
            unit = next((scale for scale in ("celsius", "fahrenheit") if scale in name), name.partition(" ")[0])
            spread = found.uncertainty or 0  # its way to give a range
            yield *found.span, found.value - spread, found.value + spread, unit

    return find


FINDERS: dict[str, Callable[[], Finder]] = {
    "Recognizers-Text": lambda: recognizers(dates=True),
    "Recognizers-Text, no dates": lambda: recognizers(dates=False),
    "quantulum3": lambda: quantulum(classifier=True),
    "quantulum3, no classifier": lambda: quantulum(classifier=False),
}


def main(name: str) -> None:
    find, hits, failures = FINDERS[name](), [], []

    def read(step: str, language: str) -> list[Hit]:
        found: list[Hit] = []
        try:
            found.extend(find(step, language))
        except Exception as error:  # a user would carry on with the next step
            failures.append(repr(error))
        return found

    for half in json.load(sys.stdin):
        began = time.process_time()
        hits += [[read(step, language) for step in steps] for language, steps in half]
    json.dump({"seconds": time.process_time() - began, "hits": hits, "failures": failures}, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
