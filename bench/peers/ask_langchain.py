"""LangChain's pandas agent. It runs the model's code unconfined.

The agent is of the default type, ReAct, which works with any model. For models that can call tools,
LangChain recommends the "tool-calling" type, so this may understate what it does with those.
"""

import os
import re
from functools import partial

import pandas as pd
from langchain_core.agents import AgentAction, AgentFinish
from langchain_core.callbacks import BaseCallbackHandler
from langchain_experimental.agents import create_pandas_dataframe_agent
from langchain_openai import ChatOpenAI

from bench.peers.protocol import MOST_CALLS, Ask, Reply, bare_value, endpoint, serve

# It answers in prose, which the scorer would count as wrong.
BARE = (
    "(Once you have worked it out, give only the bare value or list of values as the "
    "Final Answer, unless a format is given above.)"
)


def to_python(step: AgentAction | AgentFinish) -> AgentAction | AgentFinish:
    """A small model writes prose in place of the only tool's name, and then no code ever runs."""
    if isinstance(step, AgentAction):
        step.tool = "python_repl_ast"
    return step


def start(file: str, calls: list[str] | None = None, hint: str = "") -> Ask:
    calls = [] if calls is None else calls

    class Counter(BaseCallbackHandler):
        def on_llm_end(self, response, **_):
            calls.append(response.generations[0][0].text)

    agent = create_pandas_dataframe_agent(
        ChatOpenAI(model=os.environ["SHEETMATE_MODEL"], callbacks=[Counter()], **endpoint()),
        pd.read_csv(file),
        allow_dangerous_code=True,
        max_iterations=MOST_CALLS,
        # By default, one reply out of format ends the question.
        agent_executor_kwargs={"handle_parsing_errors": True},
    )
    agent.agent.runnable |= to_python
    earlier: list[str] = []  # the agent has no memory of its own

    def ask(question: str) -> Reply:
        prompt = "\n".join([*earlier, f"Now answer this: {question}" if earlier else question])
        earlier.append(f"Earlier I asked: {question}")
        text = agent.invoke({"input": f"{prompt}\n{hint}".strip()})["output"]
        if text.startswith("Agent stopped due to"):
            raise RuntimeError(text)
        # A small model may run on past its answer.
        answer = re.split(r"\n\n|\n(?:Question|Thought):", text)[0]
        earlier.append(f"You answered: {answer}")
        return {"text": text, "value": bare_value(answer)}

    return ask


if __name__ == "__main__":
    serve(partial(start, hint=BARE))
