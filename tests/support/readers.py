"""Builders that the reader tests share."""

import io
import json
import tarfile
import warnings
import zipfile

from pipeline.records import ReadOptions
from pipeline.sources import read_records

STEPS = ("Heat the oven to 180°C.", 'Bake, covered, for 1½ hours; it is "done" when firm.')
RECIPE = {"title": "Crème tart", "directions": list(STEPS)}
LINE = json.dumps(RECIPE, ensure_ascii=False)


def read(data, name="a.json", named=False, **options):
    if not isinstance(data, bytes):
        data = (data if isinstance(data, str) else json.dumps(data)).encode()
    return list(read_records(io.BytesIO(data), f"file:///in/{name}", ReadOptions(**options), named))


def outcomes(records):
    """`ok` for the sample recipe, else the error."""
    return [record.error or ("ok" if record.steps == STEPS else record.steps) for record in records]


def assert_outcomes(records, expected):
    """Each expected string is `ok`, or a part of the error."""
    found = outcomes(records)
    assert len(found) == len(expected), found
    for outcome, wanted in zip(found, expected, strict=True):
        assert outcome == wanted if wanted in ("ok", ()) else wanted in outcome, found


def zipped(*members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # some tests store one name twice
        for name, data in members:
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return buffer.getvalue()


def tarred(*members, mode="w"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, data in members:
            info = tarfile.TarInfo(name)
            info.size = len(data.encode())
            archive.addfile(info, io.BytesIO(data.encode()))
    return buffer.getvalue()


def workbook(*sheets):
    import openpyxl

    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def zstd(data):
    import pyarrow as pa

    return pa.compress(data, "zstd", asbytes=True)


def notes(data, name, **options):
    found = []
    list(read_records(io.BytesIO(data), name, ReadOptions(**options), note=found.append))
    return [(note.uri, note.kind, note.detail) for note in found]


def parquet(rows, **settings):
    import pyarrow as pa
    import pyarrow.parquet as pq

    buffer = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), buffer, **settings)
    return buffer.getvalue()
