"""The execute job: generated code and tables become an outcome. Runs confined."""
