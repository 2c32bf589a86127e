"""The conversations: where they are held, who asks what, and what the model says to it."""

import asyncio
import re
from types import SimpleNamespace

from bench.faults.judge import Question, tickets_in
from tests.standins.model import python
from tests.standins.teams import Chat, GroupChat, Thread

THREADS_IN_A_CHANNEL = 3
MEMBERS_IN_A_GROUP = 4
# Every file has the same items, so code that meets the wrong file gives that file's figure.
CODE = """\
amount = df.loc[df["item"] == "{item}", "amount"].sum()
answer(f"The amount is {{amount:,.2f}}.", value=amount)"""
CHART = 'df.set_index("item")["amount"].plot.bar(title="Amount by item")\n'


class _AnyMember:
    """The next activity comes from `member`."""

    def _activity(self, *arguments, **options):
        return super()._activity(*arguments, **options) | {"from": self.member}


class _Chat(_AnyMember, Chat):
    pass


class _GroupChat(_AnyMember, GroupChat):
    pass


class _Thread(_AnyMember, Thread):
    pass


def conversations(plan, cloud):
    """Each is a list of questions with their activities. The first brings the file."""
    each, more = divmod(plan.questions, plan.conversations)
    return [
        list(_conversation(plan, cloud, place, number, each + (number < more)))
        for number, place in zip(range(plan.conversations), _places(cloud), strict=False)
    ]


def model_rule(plan):
    async def reply(messages):
        ticket = tickets_in(messages)[-1]
        asked = next(x["content"] for x in reversed(messages) if ticket in x["content"])
        await asyncio.sleep(plan.dice(ticket).uniform(0, 2 * plan.model_seconds))
        code = CODE.format(item=re.search(r"item_\d+", asked)[0])
        return python(CHART * ("chart" in asked) + code)

    return reply


def _places(cloud):
    bot = SimpleNamespace(playground=False)  # the run picks a replica for each send
    while True:
        channel = _Thread(cloud, bot)
        for _ in range(THREADS_IN_A_CHANNEL):
            yield from (_Chat(cloud, bot), _GroupChat(cloud, bot), channel.sibling())


def _conversation(plan, cloud, place, number, length):
    dice, is_alone = plan.dice(f"conversation {number}"), place.kind == "personal"
    people = range(2 * plan.conversations + MEMBERS_IN_A_GROUP)
    members = [number] if is_alone else dice.sample(people, MEMBERS_IN_A_GROUP)
    figures = [f"{1000 + number}{n:04}.{dice.randrange(11, 99, 2)}" for n in range(length)]
    rows = "".join(f"item_{n},{figure}\n" for n, figure in enumerate(figures))
    # Groups share folders, where a name can be used only once.
    files = {"items.csv" if is_alone else f"items-{number}.csv": f"item,amount\n{rows}".encode()}
    for n, figure in enumerate(figures):
        place.member = _member(cloud, dice.choice(members))
        ticket, chart = f"c{number}q{n}", " Add a chart." * (dice.random() < plan.charts)
        text = f"For ticket {ticket}, what is the amount of item_{n}?{chart}"
        activity = place.compose(text, None if n else files)
        yield Question(place.id, activity["id"], ticket, figure), activity


def _member(cloud, number):
    resources = cloud.graph.resources
    resources[f"/users/user-{number}/drive"] = resources.get("/users/user-A/drive")
    return {
        "id": f"29:member-{number}",
        "name": f"Member {number}",
        "aadObjectId": f"user-{number}",
    }
