"""A task turns a record into prompts, and answers into a row."""
