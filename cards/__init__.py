"""A Reply, and pure functions that lay it out for each front end."""
