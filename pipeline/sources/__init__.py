"""Reads recipes and texts from files of any supported shape."""

from pipeline.sources.charsets import check_encoding, text_of
from pipeline.sources.entries import Unreadable
from pipeline.sources.formats.plain import looks_like_list
from pipeline.sources.names import is_ignored, why_ignored
from pipeline.sources.reader import read_records, records_from_value

READERS_VERSION = 2  # raise it when some file would give other records: the next run then reads all files again

__all__ = [
    "READERS_VERSION",
    "Unreadable",
    "check_encoding",
    "is_ignored",
    "looks_like_list",
    "read_records",
    "records_from_value",
    "text_of",
    "why_ignored",
]
