"""Carry a correction out in a conversation, and say what it has changed."""

from contextlib import suppress

from analysis.results import EARLIER, Dataset, Note, Problem, as_earlier, current
from analysis.runner import Runner
from bot.conversation import kept
from bot.conversation.corrections import Correction, correct
from bot.storage.conversation import Conversation
from cards.reply import Reply


async def read_again(
    correction: Correction, conversation: Conversation, reply: Reply, runner: Runner
) -> list[Dataset]:
    try:
        changed = await _correct(correction, conversation, runner)
    except Problem as problem:
        reply.problems.append(problem.note)
        return []
    key = "was_read_again" if correction.choice else "main_table_changed"
    reply.said.append(Note.of(key, choice=correction.choice, name=changed.main))
    reply.said += kept.out_of_date(conversation) if correction.choice else []
    if conversation.turns:
        reply.said.append(Note.of("earlier_answers_stand"))
        reply.last_question = conversation.turns[-1].question
    return [changed]


async def _correct(correction: Correction, conversation: Conversation, runner: Runner) -> Dataset:
    """The version that a file replaced is read alike, or comparing the two would mislead."""
    if correction.choice and EARLIER in correction.name:
        plain = correction._replace(name=correction.name.replace(EARLIER, ""))
        return as_earlier(await _correct_earlier(plain, conversation, runner, ""))
    new = await correct(conversation.datasets, correction, runner, conversation.new_table_path())
    if correction.choice:
        with suppress(Problem):
            await _correct_earlier(correction, conversation, runner, new.name)
    return new


async def _correct_earlier(
    correction: Correction, conversation: Conversation, runner: Runner, name: str
) -> Dataset:
    datasets = conversation.datasets
    replaced = [x for x in datasets if x not in current(datasets) and name in ("", x.name)]
    earlier = {each.name: each for each in replaced}
    new = await correct([*earlier.values()], correction, runner, conversation.new_table_path())
    datasets[datasets.index(earlier[new.name])] = new
    return new
