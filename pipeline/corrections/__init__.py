"""A person's corrections to the measures: reading their file, finding their records, and applying them."""
