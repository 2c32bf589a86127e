import json
import logging
import sys

from analysis.meter import metering
from bot.logs import Lines

SECRET = "canary"


def line(logger, message, *values, error=None):
    record = logging.LogRecord(logger, logging.ERROR, "", 0, message, values, error)
    return json.loads(Lines().format(record))


def test_an_error_is_logged_by_class_and_place_without_its_text():
    try:
        try:
            {}[SECRET]
        except KeyError as error:
            raise ValueError(SECRET) from error
    except ValueError:
        with metering("turn-1", "someone"):
            logged = line("bot.teams", "It failed %d times", 2, error=sys.exc_info())
    assert [each["type"] for each in logged["error"]] == ["ValueError", "KeyError"]
    assert (logged["turn"], logged["message"]) == ("turn-1", "It failed 2 times")
    assert "test_logs.py" in str(logged) and SECRET not in str(logged)


def test_a_group_of_errors_leads_to_its_first():
    group = ExceptionGroup(SECRET, [KeyError(SECRET)])
    logged = line("bot.teams", "It failed", error=(ExceptionGroup, group, None))
    assert [each["type"] for each in logged["error"]] == ["ExceptionGroup", "KeyError"]


def test_a_librarys_values_are_left_out():
    for message in [("Bad request from %s", SECRET), (f"Lost: {SECRET}",), (f"Lost\n{SECRET}",)]:
        assert SECRET not in str(line("aiohttp.server", *message))
