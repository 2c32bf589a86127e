"""What cells mean: numbers, dates, booleans or text."""
