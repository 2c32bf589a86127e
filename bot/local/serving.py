"""What the model's process tells the bot. It stands apart so that neither loads the other."""

from analysis.data import Data


class Serving(Data):
    name: str
    url: str
    key: str
