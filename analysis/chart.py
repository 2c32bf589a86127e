"""A chart as it leaves the sandbox: a picture, and what it shows."""

from analysis.data import Data

MOST_CHARTS = 4
MOST_PIXELS = 1024  # a side; Teams draws nothing larger


class Chart(Data):
    png: bytes
    title: str = ""
