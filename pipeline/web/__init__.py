"""The Serve app, its page, and the report."""
