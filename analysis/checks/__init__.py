"""Decide whether a reply is fit to show, from what was typed and what the run found."""
