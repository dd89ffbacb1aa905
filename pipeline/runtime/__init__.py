"""select, infer and parse in one process, shared by the batch job, the endpoint and the Python API."""
