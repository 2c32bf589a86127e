"""One real exchange with the language model."""

import time

import openai

from analysis.prompts import ChatMessage
from analysis.results import Problem
from bot.doctor.report import Report
from bot.doctor.tenant import sign_in_problem
from bot.models import is_azure, open_model
from bot.settings import Settings
from cards.wording import clip

GREETING = [
    ChatMessage(role="system", content="Reply in one word."),
    ChatMessage(role="user", content="Hello."),
]


async def round_trip(report: Report, settings: Settings) -> None:
    try:
        async with open_model(settings, may_download=False) as model:
            started = time.monotonic()
            await model.reply(GREETING)
    except Problem as problem:
        if problem.note.key == "local_download_failed":
            return report.warn("model_not_downloaded")
        raise _for_the_admin(problem, settings) from None
    if model.is_local:
        report.warn("model_is_local", name=model.name)
    else:
        report.ok("model_works", name=model.name, seconds=f"{time.monotonic() - started:.1f}")


def _for_the_admin(problem: Problem, settings: Settings) -> Problem:
    """Users are told to ask the admin, who needs the provider's own words."""
    error, key = problem.__cause__, problem.note.key
    if key == "sign_in_failed":
        return sign_in_problem(problem)
    if key == "model_down" and isinstance(error, ValueError):
        return Problem("fix_model_address", why="the reply was no chat completion")
    if not isinstance(error, openai.APIError):
        return problem
    why = error.message if error.body else str(error.__cause__ or error.message)
    if settings.api_key:
        why = why.replace(settings.api_key.get_secret_value(), "…")
    return Problem(_fix(key, settings), why=clip(why, 300).rstrip("."))


def _fix(key: str, settings: Settings) -> str:
    on_azure = is_azure(settings.base_url or "")
    if key == "model_key":
        return "fix_model_role" if on_azure and not settings.api_key else "fix_model_key"
    if key == "model_unknown":
        return "fix_model_deployment" if on_azure else "fix_model_name"
    return "fix_model_address" if key == "model_down" else "fix_model_account"
