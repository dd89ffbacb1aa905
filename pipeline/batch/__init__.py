"""The Ray Data flow, its operators, one run, and its summary."""
