"""Work answers out again with no model, on the same files or on next month's."""
