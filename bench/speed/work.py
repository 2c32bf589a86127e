"""The questions, the code that answers each in every system's format, and the checks on results."""

import math
import re
from dataclasses import dataclass

from bench.speed.files import REGIONS
from tests.standins.model import python

PIXELS = (896, 560)  # Sheetmate's own size
DRAW = "result.plot.bar(title='Revenue')"
# Sheetmate saves a figure unasked. Unlike plt.savefig, this draws it only once.
SAVE = """import matplotlib.pyplot as plt
figure = plt.gcf()
figure.set_size_inches(7, 4.375)
figure.savefig('chart.png', dpi=128)
plt.close()"""


@dataclass(frozen=True)
class Work:
    question: str
    expression: str
    sql: str
    """PandasAI refuses code that does not get its data by SQL."""
    draws: bool = False

    @property
    def code(self):
        return f"result = {self.expression}" + f"\n{DRAW}\nresult" * self.draws

    @property
    def saving(self):
        return f"{DRAW}\n{SAVE}\n" * self.draws

    @property
    def plain(self):
        return f"result = {self.expression}\n{self.saving}"


def units_in(region, question):
    return Work(
        question,
        f"df.loc[df['region'] == '{region}', 'units'].sum()",
        f"SELECT SUM(units) FROM {{}} WHERE region = '{region}'",
    )


BY_REGION = (
    "df.groupby('region')['revenue'].sum()",
    "SELECT region, SUM(revenue) AS revenue FROM {} GROUP BY region ORDER BY region",
)
TABLE = Work("What is the revenue by region?", *BY_REGION)
CHART = Work("Draw the revenue by region as a bar chart.", *BY_REGION, draws=True)
CONVERSATION = [
    Work("What is the total revenue?", "df['revenue'].sum()", "SELECT SUM(revenue) FROM {}"),
    units_in("West", "How many units were sold in the West region?"),
    units_in("East", "And in the East?"),
    Work(
        "Which region has the highest total revenue?",
        "df.groupby('region')['revenue'].sum().idxmax()",
        "SELECT region FROM {} GROUP BY region ORDER BY SUM(revenue) DESC LIMIT 1",
    ),
    Work(
        "How many different customers are there?",
        "df['customer'].nunique()",
        "SELECT COUNT(DISTINCT customer) FROM {}",
    ),
]


def printing(work):
    """A Series would print large sums to seven digits only."""
    return f"{work.plain}print({shown(work)})"


def shown(work):
    return "result.to_dict()" if work in (TABLE, CHART) else "result"


def for_sheetmate(work):
    return [python(work.code)]


def for_pandasai(work):
    query = f'result = execute_sql_query("{work.sql.format("table_sales")}")\n'
    series = "result = result.set_index('region')['revenue']\n" * work.draws
    return [
        python(f"{query}{series}{work.saving}result = {{'type': 'dataframe', 'value': result}}")
    ]


def for_langchain(work):
    """Its agent always goes back to the model, which here repeats what the code gave."""

    def conclude(prompt):
        seen = prompt.rpartition("Observation:")[2].rpartition("Thought:")[0]
        return f"Final Answer: {seen.strip()}"

    return [f"Action: python_repl_ast\nAction Input: {work.plain}{shown(work)}", conclude]


def for_smolagents(work):
    return [f"<code>\n{work.plain}final_answer({shown(work)})\n</code>"]


def for_autogen(work):
    return [python(f"import pandas as pd\ndf = pd.read_csv('sales.csv')\n{printing(work)}")]


def numbers(text):
    found = re.findall(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?(?:e\+\d+)?", text)
    return [float(each.replace(",", "")) for each in found]


def says(text, expected):
    """Whether a reply holds a value, or each region's, to the cent. Other words do not matter."""
    if isinstance(expected, str):
        return [region for region in REGIONS if region in text] == [expected]
    if hasattr(expected, "items"):
        after = {key: re.search(rf"{key}\W+([\d,.]+)", text) for key in expected.index}
        return all(after[key] and says(after[key][1], value) for key, value in expected.items())
    return any(math.isclose(each, expected, abs_tol=0.006) for each in numbers(text))


def expected(work, frame):
    return eval(work.expression, {"df": frame})
