"""The load job: a file's bytes become a typed table, a profile and notes. Runs confined."""
