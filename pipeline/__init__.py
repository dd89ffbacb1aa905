"""Every temperature and duration in a collection of recipes, as data."""
