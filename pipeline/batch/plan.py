"""What a run has to read, and what becomes of the rows of files that it does not."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice

from pipeline import filesystem
from pipeline.records import ReadOptions
from pipeline.scratch import DiskDict
from pipeline.sources import READERS_VERSION
from pipeline.sources.listing import Inputs, Source, Sources
from pipeline.store.holdings import Held
from pipeline.store.output import Output
from pipeline.tasks.task import digest

_NAMED = "+named"


@dataclass
class Leftovers:
    """The sources of the output that are not among a run's files."""

    gone: DiskDict[None] = field(default_factory=DiskDict)  # known to be
    unnamed: DiskDict[None] = field(default_factory=DiskDict)
    in_doubt: DiskDict[None] = field(default_factory=DiskDict)  # absent from a folder that may not show all it has


def files_to_read(inputs: Inputs, output: Output, options: ReadOptions) -> Sources:
    """Each with the version that its rows will have."""
    reading = digest(options, READERS_VERSION)[:6]  # other options, and other readers, find other records

    def todo() -> Iterator[tuple[str, Source]]:
        for source, held in _with_holdings(inputs, output):
            before = held.tally
            good = before.rows - before.errors
            # Some files are read only when named. One that gave rows so is still read when its folder is named.
            named = source.named or bool(good and any(_was_named(share.version) for share in held.values()))
            version = source.version and f"{source.version}{_NAMED * named}/{reading}"
            if not held.is_current(version):
                history = source._replace(failed_before=held.has_failed, good_before=good, errors_before=before.errors)
                yield source.uri, history._replace(version=version, named=named)

    return Sources(todo())


def find_leftovers(inputs: Inputs, output: Output, unread: Container[str], hoped_for: Sources) -> Leftovers:
    """`unread` files kept their earlier rows in this run, and a dry run takes those `hoped_for` to hold recipes."""
    leftovers = Leftovers()
    absent = DiskDict((uri, None) for uri in output.holdings.sources() if uri not in inputs.sources)
    if not absent:
        return leftovers

    def is_readable(uri: str, held: Held) -> bool:
        return (uri not in unread and _has_recipe(held)) or (uri in hoped_for and not hoped_for[uri].problem)

    named = {name: folder for folder in inputs.folders for name in (f"{inputs.target(folder[:-1])}/", folder)}
    # A folder without one readable recipe is more likely unmounted, or half uploaded, than cleared out.
    readable = (source.uri for source, held in _with_holdings(inputs, output) if is_readable(source.uri, held))
    homes = (home for home, _ in groupby(uri[: uri.rindex("/") + 1] for uri in readable))
    trusted = {named[folder] for home in homes for folder in _folders_above(home) if folder in named}
    trusted.difference_update(inputs.unlisted)
    for uri in absent:
        above = {folder for name in (uri, inputs.target(uri)) for folder in _folders_above(name)}
        within = {named[folder] for folder in above if folder in named}
        is_skipped = uri in inputs.skipped or any(folder[:-1] in inputs.skipped for folder in above)
        held = output.holdings.of(uri)
        if other := inputs.other_name(uri):
            has_moved = other in inputs.sources and is_readable(other, output.holdings.of(other))
            (leftovers.gone if has_moved or not _has_recipe(held) else leftovers.in_doubt)[uri] = None
        elif _was_never_there(uri, held) or (within & trusted and not is_skipped):
            leftovers.gone[uri] = None
        else:
            (leftovers.in_doubt if within and not is_skipped else leftovers.unnamed)[uri] = None
    return leftovers


def _with_holdings(inputs: Inputs, output: Output) -> Iterator[tuple[Source, Held]]:
    sources = iter(inputs.sources.values())
    while some := list(islice(sources, 500)):
        yield from zip(some, output.holdings.of_each(source.uri for source in some).values(), strict=True)


def _has_recipe(held: Held) -> bool:
    return held.tally.rows > held.tally.failed


def _was_named(version: str | None) -> bool:
    return _NAMED in (version or "") or bool(version and "/" not in version and version.endswith("n"))  # format 1


def _was_never_there(uri: str, held: Held) -> bool:
    """A mistyped name: all that it has is the error row of a file that was not found."""
    if not held.has_failed or held.tally.rows > held.tally.errors:
        return False
    try:
        return filesystem.stat(uri) is None
    except OSError:
        return False


def _folders_above(uri: str) -> Iterator[str]:
    return (uri[: at + 1] for at in range(len(uri)) if uri[at] == "/")
