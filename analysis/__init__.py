"""A question and some tables go in; an Answer comes out. Knows nothing of Teams or cards."""
