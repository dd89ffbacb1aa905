"""What a file's name says: whether to open it, what it claims to hold, and the id of its records."""

import re
from urllib.parse import unquote

JSON_LINES = frozenset({"jsonl", "ndjson", "jsonlines"})
JSON = JSON_LINES | {"json", "jsonld", "paprikarecipe", "crumb"}
TABLES = frozenset({"csv", "tsv", "tab"})
PAGES = frozenset({"html", "htm", "xhtml"})
YAML = frozenset({"yaml", "yml"})
MARKDOWN = frozenset({"md", "markdown"})
PROSE = MARKDOWN | {"txt", "text", ""}
PACKED = frozenset({"parquet", "pq", "zip", "paprikarecipes", "tar", "tgz", "txz", "tzst", "xlsx", "xlsm"})
DATA = JSON | TABLES | PACKED  # a file with such a name is damaged, not foreign, where it cannot be read

_COMPRESSED = (".gz", ".xz", ".bz2", ".zst", ".zstd")
_IGNORED_SUFFIX = re.compile(
    "jpe?g|jfif|png|gif|webp|avif|hei[cf]|bmp|tiff?|ico|svg|psd|mp[34]|m4[av]|mov|avi|mkv|webm|wav|ogg|flac"
    "|pdf|docx?|pptx?|woff2?|ttf|otf|eot|css|js|map|pyc?|sh|exe|dll|so|lnk|crc|swp|tmp|bak|part|crdownload"
)
_IGNORED_FOLDERS = frozenset({"__MACOSX", "__pycache__", "node_modules"})
_IGNORED_NAMES = frozenset({"thumbs.db", "desktop.ini", "_success", "_metadata", "_common_metadata"})
_PAPERWORK = re.compile(r"(readme|licen[cs]e|copying|changelog|notice)(\.(md|txt|rst|markdown))?", re.IGNORECASE)


def why_ignored(path: str) -> str | None:
    """Why a file is skipped without being opened, given its path inside a folder or an archive."""
    *folders, name = path.split("/")
    if name.startswith((".", "~$")) or any(folder.startswith(".") and folder.strip(".") for folder in folders):
        return "hidden"
    if name.lower() in _IGNORED_NAMES or not _IGNORED_FOLDERS.isdisjoint(folders):
        return "a system file"
    if is_paperwork(name):
        return "a README or licence"
    return "a kind of file that is not read" if _IGNORED_SUFFIX.fullmatch(suffix_of(name)) else None


def is_ignored(path: str) -> bool:
    return why_ignored(path) is not None


def is_paperwork(path: str) -> bool:
    return _PAPERWORK.fullmatch(path.rpartition("/")[2]) is not None


def path_of(uri: str) -> str:
    return unquote(uri) if uri.startswith("file:") else uri


def suffix_of(path: str) -> str:
    """The extension in lower case, under any compression: `csv` for `a.CSV.gz`."""
    return _split(path)[1].lower()


def stem_of(path: str) -> str:
    return _split(path)[0]


def default_id(path: str) -> str:
    stem, suffix = _split(path)
    if (stem.lower(), suffix.lower()) == ("recipe", "json"):
        return path.rpartition("/")[0].rpartition("/")[2] or stem
    return stem


def member_path(archive: str, name: str) -> str:
    return f"{stem_of(archive)}/{name}"


def _split(path: str) -> tuple[str, str]:
    name = path.rpartition("/")[2]
    if name.lower().endswith(_COMPRESSED):
        name = name.rpartition(".")[0]
    stem, _, suffix = name.rpartition(".")
    return (stem, suffix) if stem else (name, "")
