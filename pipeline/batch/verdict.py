"""Whether a run that reached its end has failed."""

from pipeline.batch.summary import Summary
from pipeline.sources.listing import Inputs, Sources
from pipeline.store.output import Output

FEW = 10  # failures among new records, which alone do not fail a run whose inputs are mostly well


def unknown_field(inputs: Inputs, read: Sources, output: Output, summary: Summary) -> str | None:
    """Inputs may be mixed, so some records may lack a field. One that none has is a slip of the hand."""
    for option, name in (("--steps-field", summary.settings.steps_field), ("--id-field", summary.settings.id_field)):
        if name and 0 < summary.lacking[name] == summary.counts["readable"]:
            if output.holdings.tally(uri for uri in inputs.sources if uri not in read).rows:
                return None
            return f"No record has the field {name!r} that {option} names; check its spelling."
    return None


def too_many_failed(inputs: Inputs, read: Sources, output: Output, summary: Summary) -> str | None:
    """The share is taken of all the inputs' records, so that a rerun fails too, and of those that were just read."""
    spared, most = summary.noticed("spared"), summary.settings.max_failed
    unread, unwritten = {notice.source for notice in spared}, sum(notice.errors for notice in spared)
    every = output.holdings.tally(uri for uri in inputs.sources if uri not in unread)
    if output.has_pending or every.rows == every.errors:
        return f"Nothing could be read: {summary.first_error or 'no file holds a readable record'}."
    new = output.holdings.tally(file.uri for file in read.values() if file.uri not in unread and not file.failed_before)
    for tally, least, which in ((every, 1, "records"), (new, FEW, "records that were read")):
        failed, total = tally.failed + unwritten, tally.rows + unwritten
        if failed >= least and failed / total > most:
            return (
                f"{failed:,} of {total:,} {which} have an error or no directions, which is more than "
                f"--max-failed {most:g}; see the `error` column, and check the fields' names."
            )
    return None
