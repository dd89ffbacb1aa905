"""One HTML file to check a batch by: exact counts, and a sample of the recipes."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa

from pipeline.web.bundle import assemble, embed
from pipeline.web.report_checks import Checked, check
from pipeline.web.report_counts import Counts
from pipeline.web.report_sample import Samples

# Each Arrow call has a fixed cost, which a folder of small files would pay thousands of times.
CHUNK_ROWS = 32_768
CHUNK_BYTES = 64 << 20


def write_report(batches: Iterable[pa.RecordBatch], target: Path, source: str) -> None:
    """Reads rows of the `RECIPES` schema once, in bounded memory. `source` names them in the heading."""
    counts, samples = Counts(), Samples()
    for chunk in _chunks(batches):
        counts.add(chunk)
        samples.add(chunk)
    summary = embed({"source": source[:500], **counts.summary()})
    data = f'{{"summary":{summary},"recipes":[{",".join(samples.recipes())}]}}'
    page = assemble("report", "Batch report · Recipe measures", data, scripts=("charts.js",))

    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        # Bytes, because a translated newline would no longer match the hashes in the page's policy.
        draft.write_bytes(page.encode(errors="replace"))
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _chunks(batches: Iterable[pa.RecordBatch]) -> Iterator[Checked]:
    held: list[pa.RecordBatch] = []
    rows = size = 0
    for batch in batches:
        held.append(batch)
        rows += batch.num_rows
        size += batch.nbytes
        if rows >= CHUNK_ROWS or size >= CHUNK_BYTES:
            yield check(held[0] if len(held) == 1 else pa.concat_batches(held))
            held, rows, size = [], 0, 0
    if rows:
        yield check(pa.concat_batches(held))
