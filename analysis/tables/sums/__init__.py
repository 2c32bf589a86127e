"""Rows that are the sums of other rows."""
