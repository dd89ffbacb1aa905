"""One file a format: how to recognise it, and where its title, id, steps and times are."""
