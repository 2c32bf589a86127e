"""Turns the bytes of each format into grids of cells. What the cells mean is not decided here."""
