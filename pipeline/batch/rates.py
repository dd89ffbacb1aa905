"""How a job's speed is written, while it runs and in its summary."""


def rate(records: int, seconds: float) -> str:
    """A large model on a CPU may take minutes for a record, which must not read as 0.0."""
    return f"{records / seconds:,.1f}" if records >= seconds else f"{records / seconds:.2g}"
