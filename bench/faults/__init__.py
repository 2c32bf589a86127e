"""A black-box run of `sheetmate serve` through crashes and outages: `python -m bench.faults`."""
