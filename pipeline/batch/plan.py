"""What a run has to read, and what becomes of the rows of files that it does not."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pipeline import filesystem
from pipeline.records import ReadOptions
from pipeline.sources import READERS_VERSION
from pipeline.sources.listing import Inputs, Source
from pipeline.store.output import Output
from pipeline.tasks.task import digest

_NAMED = "+named"


@dataclass
class Leftovers:
    """The sources of the output that are not among a run's files."""

    gone: list[str] = field(default_factory=list)  # known to be
    unnamed: list[str] = field(default_factory=list)
    in_doubt: list[str] = field(default_factory=list)  # absent from a folder that may not be showing all it has


def files_to_read(inputs: Inputs, output: Output, options: ReadOptions) -> list[Source]:
    """Each with the version that its rows will have."""
    reading = digest(options, READERS_VERSION)[:6]  # other options, and other readers, find other records
    todo = []
    for uri, source in inputs.sources.items():
        before = output.tally([uri])
        good = before.rows - before.errors
        # Some files are read only when named. One that gave rows so is still read when its folder is named.
        named = source.named or bool(good and any(_was_named(held.version) for held in output.holdings(uri)))
        version = source.version and f"{source.version}{_NAMED * named}/{reading}"
        if not output.is_current(uri, version):
            history = replace(source, failed_before=output.has_failed(uri), good_before=good)
            todo.append(replace(history, version=version, named=named, errors_before=before.errors))
    return todo


def find_leftovers(inputs: Inputs, output: Output, unread: set[str], hoped_for: set[str]) -> Leftovers:
    """`unread` files kept their earlier rows in this run, and a dry run takes those `hoped_for` to hold recipes."""
    leftovers = Leftovers()
    absent = [uri for uri, parts in output.holders.items() if parts and uri not in inputs.sources]
    if not absent:
        return leftovers
    readable = {uri for uri in inputs.sources if uri in hoped_for or (uri not in unread and _has_recipe(uri, output))}
    named = {name: folder for folder in inputs.folders for name in (f"{inputs.target(folder[:-1])}/", folder)}
    # A folder without one readable recipe is more likely unmounted, or half uploaded, than cleared out.
    homes = {uri[: uri.rindex("/") + 1] for uri in readable}
    trusted = {named[folder] for home in homes for folder in _folders_above(home) if folder in named}
    trusted.difference_update(inputs.unlisted)
    for uri in absent:
        above = {folder for name in (uri, inputs.target(uri)) for folder in _folders_above(name)}
        within = {named[folder] for folder in above if folder in named}
        is_skipped = uri in inputs.skipped or any(folder[:-1] in inputs.skipped for folder in above)
        if other := inputs.other_name(uri):
            (leftovers.in_doubt if other not in readable and _has_recipe(uri, output) else leftovers.gone).append(uri)
        elif _was_never_there(uri, output) or (within & trusted and not is_skipped):
            leftovers.gone.append(uri)
        else:
            (leftovers.in_doubt if within and not is_skipped else leftovers.unnamed).append(uri)
    return leftovers


def _has_recipe(uri: str, output: Output) -> bool:
    tally = output.tally([uri])
    return tally.rows > tally.failed


def _was_named(version: str | None) -> bool:
    return _NAMED in (version or "") or bool(version and "/" not in version and version.endswith("n"))  # format 1


def _was_never_there(uri: str, output: Output) -> bool:
    """A mistyped name: all that it has is the error row of a file that was not found."""
    tally = output.tally([uri])
    if not output.has_failed(uri) or tally.rows > tally.errors:
        return False
    try:
        return filesystem.stat(uri) is None
    except OSError:
        return False


def _folders_above(uri: str) -> Iterator[str]:
    return (uri[: at + 1] for at in range(len(uri)) if uri[at] == "/")
