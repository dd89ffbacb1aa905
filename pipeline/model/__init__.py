"""The tuned model: its adapter, and how it is trained, found and scored."""
