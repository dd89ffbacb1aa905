"""Errors that a person can act on. The command prints them as one sentence, with no traceback."""


class JobError(Exception):
    """The job could not finish."""

    exit_status = 1


class UsageError(JobError):
    """The call asks for something that cannot work."""

    exit_status = 2


class StorageError(JobError):
    """A fault of a store. It says nothing about a file's content, so it never becomes an error row."""


class OutageError(StorageError):
    """A store stayed out of reach."""


class EngineError(JobError):
    """The engine could not start, or died."""
