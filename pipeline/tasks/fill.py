"""fill: the same typed keys for each text, and null for what it does not say."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from pipeline.engines.types import Answer
from pipeline.model.locate import Model
from pipeline.records import Record
from pipeline.store import schema
from pipeline.tasks.filling import stated
from pipeline.tasks.filling.briefing import Example, brief
from pipeline.tasks.filling.form import Form
from pipeline.tasks.filling.found import nothing, problems, values_and_spans
from pipeline.tasks.keys import Key
from pipeline.tasks.task import digest

_COLUMNS = {"str": pa.string(), "int": pa.int32(), "long": pa.int64(), "float": pa.float64(), "bool": pa.bool_()}
_COLUMNS |= {"date": pa.date32(), "time": pa.time64("us"), "datetime": pa.timestamp("us")}


class Fill:
    folder = "filled"
    quick = False

    def __init__(
        self, model: Model, root: Key, examples: Sequence[Example], grounded: bool, cap: int, seq_length: int | None
    ) -> None:
        self.root, self.grounded, self.cap = root, grounded, cap
        self.enough = stated.enough(model.name, [values for _, values in examples])
        self.schema = schema.filled(_column(root))
        self.briefing = brief(root, examples)
        options = digest(self.briefing, root, stated.CALIBRATION, self.enough, grounded, cap, seq_length)
        self.version = f"{model.label} + fill {options[:12]}"

    def fingerprint(self, record: Record) -> str:
        return digest(record.text)

    def select(self, record: Record) -> tuple[None, list[Form]]:
        text = record.text or ""
        return None, [
            Form(text, self.briefing, self.root, self.grounded, self.cap, self.enough)
        ] if text.strip() else []

    def parse(self, record: Record, state: None, answers: Sequence[Answer], counts: Counter[str]) -> dict[str, Any]:
        if answers and answers[0].error:
            return {"status": "error", "error": answers[0].error}
        found = answers[0].result if answers else nothing(self.root)
        values, spans = values_and_spans(self.root, found)
        error = "; ".join(dict.fromkeys(problems(self.root, found))) or None
        return {"status": "partial" if error else "ok", "error": error, "values": values, "spans": spans}


def _column(key: Key) -> pa.DataType:
    if key.type == "object":
        return pa.struct([(part.name, _column(part)) for part in key.parts])
    return pa.list_(_column(key.parts[0])) if key.parts else _COLUMNS[key.type]
