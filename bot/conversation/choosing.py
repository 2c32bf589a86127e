"""The commands by which a conversation sets its options: `persona` and `approve`."""

from analysis.results import Note
from bot.storage.options import Options
from cards.reply import Act, Item, Reply
from persona import Cast


def persona(name: str, options: Options, reply: Reply, cast: Cast) -> None:
    """With no name, or an unknown one, it lists them."""
    everyone, (now, _) = cast.everyone(), cast.choose(options.persona)
    if cast.is_locked:
        reply.said.append(Note.of("persona_locked", name=now))
        return
    if name in everyone:
        options.persona = name
        reply.said.append(Note.of("persona_changed", name=name))
        return
    reply.problems += [Note.of("no_such_persona", name=name)] if name else []
    reply.said.append(Note.of("persona_now", name=now))
    for each, one in everyone.items():
        about = Note.of("headline_text", text=one.lines(reply.language).about)
        choose = Act(title=Note.of("headline_text", text=each), words=f"/persona {each}")
        reply.items.append(Item(notes=[about], acts=[choose]))


def approve(state: str, options: Options, reply: Reply, is_required: bool) -> None:
    """With no state, it says which holds."""
    if is_required:
        reply.said.append(Note.of("approval_required"))
        return
    options.approve = state == "on" if state else options.approve
    reply.said.append(Note.of("approval_on" if options.approve else "approval_off"))
