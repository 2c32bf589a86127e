"""After a failure that may pass: a button to try again, and a reference for the admin."""

from analysis.results import Note
from bot.conversation.failures import OF_THE_MESSAGE
from bot.teams.activity import Activity
from cards.reply import Reply

WORTH_REPORTING = (
    "model_",
    "code_stopped_",
    "reading_",
    "file_lost",
    *OF_THE_MESSAGE - {"too_fast"},
)


def offer(reply: Reply, activity: Activity) -> None:
    keys = {each.key for each in reply.problems}
    if any(key.startswith(WORTH_REPORTING) for key in keys) and "unexpected" not in keys:
        reply.notes.append(Note.of("reference", reference=activity.key[:8]))
    if not keys & OF_THE_MESSAGE:
        return
    if not (press := activity.press):
        reply.again = activity.key
    elif press.is_from_link:  # only the page can bring its files again
        reply.offers.append("upload")
    elif reply.question or reply.command:
        reply.again = press.about if press.act == "again" else ""
