"""What the model's process tells the bot. It stands apart so that neither loads the other."""

from analysis.data import Data

CONTEXT_TOKENS = 8192


class Serving(Data):
    name: str
    url: str
    key: str
