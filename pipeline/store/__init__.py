"""The output: its schema, whole files, resuming and export. Knows nothing of measures or models."""
