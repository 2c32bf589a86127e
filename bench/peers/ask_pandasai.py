"""PandasAI, set up as in its README. It runs the model's code unconfined."""

import json
import os
import re
from functools import partial

import pandas as pd
import pandasai as pai
from pandasai_litellm.litellm import LiteLLM

from bench.peers.protocol import MOST_CALLS, Ask, Reply, bare_value, endpoint, serve

# Its own prompt shows a string result as a sentence, which the scorer would count as wrong.
BARE = "Unless a format is given above, a string value should be the bare answer, not a sentence."


def start(file: str, calls: list[str] | None = None, hint: str = "") -> Ask:
    calls = [] if calls is None else calls

    class Counted(LiteLLM):
        def call(self, instruction, context=None):
            # It counts retries of writing and of running apart, so max_retries is no limit.
            if len(calls) == MOST_CALLS:
                raise RuntimeError("no answer within the limit of model calls")
            calls.append(super().call(instruction, context))
            return calls[-1]

    llm = Counted(model=f"openai/{os.environ['SHEETMATE_MODEL']}", **endpoint())
    pai.config.set({"llm": llm, "max_retries": MOST_CALLS - 1})
    agent = pai.Agent([load(file)])

    def ask(question: str) -> Reply:
        calls.clear()
        response = agent.follow_up(f"{question}\n{hint}".strip())  # chat() forgets earlier turns
        if response.type == "error":
            raise RuntimeError(response.error.strip()[-300:])
        return converted(response.value)

    return ask


def load(file: str) -> pai.DataFrame:
    """It refuses a table with a column like `a.1`, which is pandas' name for a repeated heading."""
    names = pd.read_csv(file, nrows=0)
    dotted = {name: name.replace(".", "_") for name in names if re.fullmatch(r"\w+\.\w+", name)}
    if dotted:
        pd.read_csv(file).rename(columns=dotted).to_csv(file, index=False)
    return pai.read_csv(file)


def converted(value: object) -> Reply:
    if isinstance(value, str):
        return {"text": value, "value": bare_value(value)}
    if not isinstance(value, pd.DataFrame | pd.Series):
        return {"text": str(value), "value": pd.Series([value]).tolist()[0]}
    frame = pd.DataFrame(value)
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)  # labels, and not just row numbers
    rows = frame.to_json(
        orient="values", date_format="iso", double_precision=15, default_handler=str
    )
    table = {"columns": list(map(str, frame.columns)), "rows": json.loads(rows)}
    return {"text": "", "table": table}


if __name__ == "__main__":
    serve(partial(start, hint=BARE))
