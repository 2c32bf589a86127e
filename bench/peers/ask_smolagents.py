"""smolagents' CodeAgent, with its default executor, which runs the model's code in this process."""

import os

import pandas as pd
from smolagents import CodeAgent, OpenAIModel

from bench.peers.protocol import MOST_CALLS, Ask, Reply, endpoint


def start(file: str) -> Ask:
    client = endpoint()
    model = OpenAIModel(
        os.environ["SHEETMATE_MODEL"],
        api_base=client.pop("base_url"),
        api_key=client.pop("api_key"),
        temperature=client.pop("temperature"),
        client_kwargs=client,
    )
    agent = CodeAgent(
        tools=[],
        model=model,
        additional_authorized_imports=["matplotlib.*", "numpy", "pandas"],
        max_steps=MOST_CALLS - 1,  # after the last step it asks once more, for an answer
    )
    variables = {"df": pd.read_csv(file)}

    def ask(question: str) -> Reply:
        # They stay defined, and each time that they are given they are printed in the prompt.
        new = None if agent.memory.steps else variables
        return {"text": str(agent.run(question, reset=False, additional_args=new))}

    return ask
