"""Reads recipes and texts from files of any supported shape."""

from pipeline.sources.names import is_ignored
from pipeline.sources.plain import looks_like_list
from pipeline.sources.reader import read_records, records_from_value

__all__ = ["is_ignored", "looks_like_list", "read_records", "records_from_value"]
