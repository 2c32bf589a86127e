"""AutoGen's coder and executor in a round, as in the documentation of CodeExecutorAgent.

Its documentation prefers the Docker executor. This is the local command-line one, which needs no
Docker: it runs the model's code unconfined, in a new process each time.
"""

import asyncio
import os
from itertools import islice
from pathlib import Path

from autogen_agentchat.agents import AssistantAgent, CodeExecutorAgent
from autogen_agentchat.conditions import MaxMessageTermination
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_ext.code_executors.local import LocalCommandLineCodeExecutor
from autogen_ext.models.openai import OpenAIChatCompletionClient

from bench.peers.protocol import Ask, Reply, endpoint

# It must be told these of any model that it does not know by name.
ABILITIES = ["vision", "function_calling", "json_output", "structured_output"]
LOOP = asyncio.Runner()


def start(file: str) -> Ask:
    model = OpenAIChatCompletionClient(
        model=os.environ["SHEETMATE_MODEL"],
        model_info=dict.fromkeys(ABILITIES, False) | {"family": "unknown"},
        **endpoint(),
    )
    executor = CodeExecutorAgent("executor", LocalCommandLineCodeExecutor(work_dir="."))
    team = RoundRobinGroupChat(
        [AssistantAgent("coder", model), executor],
        termination_condition=MaxMessageTermination(3),  # the question, the code and its output
    )
    with Path(file).open() as lines:
        head = "".join(islice(lines, 4))
    # It knows nothing of files.
    opening = [f"Answer with Python code that reads {file} and prints the result. It starts:", head]

    def ask(question: str) -> Reply:
        task = "\n".join([*opening, question])
        opening.clear()
        return {"text": LOOP.run(team.run(task=task)).messages[-1].to_text()}

    return ask
