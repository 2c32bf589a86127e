"""A Reply as HTML, and the pages around it. The templates escape everything."""

from functools import cache

import jinja2

from analysis.results import Note
from cards import buttons, content, downloads, proposals, readings, workings
from cards.alt import alt_text
from cards.reply import Reply
from cards.wording import clip, say, speaking, spoken, word


def turn(reply: Reply, step: Note | None = None, message: str = "") -> str:
    """What was said, then the reply; or the step that it has reached."""
    with speaking(reply.language):
        return render("turn.html", reply=reply, step=step, message=message)


def notice_page(note: Note) -> str:
    return render("plain.html", note=note)


def upload_page(question: str, limit_mb: int, problem: Note | None) -> str:
    return render("upload.html", question=question, limit_mb=limit_mb, problem=problem)


def chat_page(model: str, *, is_local: bool, limit_mb: int) -> str:
    return render("chat.html", model=model, is_local=is_local, limit_mb=limit_mb)


def about_page(organisation: str, days: float, hides_cells: bool) -> str:
    sent = "sent_hidden" if hides_cells else "sent"
    return render("about.html", organisation=organisation, days=f"{days:g}", sent=sent)


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("cards"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        alt_text=alt_text,
        clip=clip,
        content=content,
        downloads=downloads,
        offers=buttons,
        proposals=proposals,
        spoken=spoken,
        readings=readings,
        say=say,
        word=word,
        workings=workings,
        zip=zip,
    )
    return templates
