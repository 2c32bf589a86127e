"""Valid JSON with a few of its parts made wrong. A seed always gives the same ones."""

import copy
import os
import random

# SHEETMATE_FUZZ=100 tries a hundred times as many.
EFFORT = int(os.environ.get("SHEETMATE_FUZZ", "1"))


def nested(depth, wrap):
    return wrap(nested(depth - 1, wrap)) if depth else None


TEXTS = [
    *["", " ", "\0", "a\0b", "\r\n", ".", "..", "../..", "%2e%2e", "/", ";", ";messageid=", "?#"],
    *["\ud800", "\udfff\ud800", "\u202e", "\ufeff", "😀", "ß", "İ", "٣", "{0}", "%s", "'", "\\"],
    *["x" * 512, "語" * 171, "x" * 70_000, "9" * 5000, "a/" * 1500, "<at" * 9000, "[" * 5000],
    *["&#0;", "&#xD800;", "&#x110000;", f"&#{'9' * 5000};", "<at>", "</at>", "{{DATE("],
    *['{"feedbackText": "\\ud800"}', '{"feedbackText": {"a": "\\u0000"}}', "null", "[]"],
]
MOMENTS = [
    *["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "0000-00-00T00:00:00Z"],
    *["1970-01-01T00:00:00+23:59", "2199-12-31T23:59:60Z", "2026-02-30", "2026-01-01T00:00:00"],
    *["UTC+23:59", "UTC+99:99", "UTC-٠٩:٠٠", "Asia", "Asia/Tokyo/x", "tzdata.zi", "__init__/x"],
    *["Etc/GMT+12", "Pacific/Kiritimati", "../../etc/passwd", "/etc/localtime", "Factory"],
]
WORDS = [
    *["help", "files", "reset", "forget", "download", "report", "upload", "terms", "saved"],
    *["save ", "/save ", "/run ", "run ", "remember ", "/persona ", "approve on", "read "],
    *[" with day first", " as the main table", " with header row 9999999", "覚えて：", " please"],
    *["ask", "run", "cancel", "change", "delete", "update", "replace", "script", "adapt", "keep"],
    *["message", "invoke", "conversationUpdate", "installationUpdate", "add", "remove"],
    *["channel", "personal", "groupChat", "shared", "mention", "reference"],
]
OTHERS = [
    *[None, True, False, 0, -1, 2**31, 2**63, -(2**63) - 1, 10**400, 0.5, 1e308],
    *[float("nan"), float("inf"), [], {}, [None], [[]], [{}], {"id": None}, {"": ""}],
    *(nested(depth, lambda x: {"id": x}) for depth in (5, 150, 300)),
    *(nested(depth, lambda x: [x]) for depth in (150, 300)),
]


def text(chance):
    return "".join(
        chance.choice(chance.choice([TEXTS, WORDS])) for _ in range(chance.randint(1, 3))
    )


def mutants(originals, count, spared=()):
    for seed in range(count * EFFORT):
        chance = random.Random(seed)
        mutant = copy.deepcopy(originals[seed % len(originals)])
        places = [each for each in _places(mutant) if each[1] not in spared]
        for parent, key in chance.sample(places, chance.randint(1, 3)):
            parent[key] = _changed(parent[key], key, chance)
        if isinstance(parent, dict) and chance.random() < 0.1:
            del parent[key]
        yield mutant


def _changed(old, key, chance):
    if str(key).startswith("localTime") and chance.random() < 0.6:
        return chance.choice(MOMENTS)
    if not isinstance(old, str) or chance.random() < 0.25:
        return chance.choice(chance.choice([OTHERS, OTHERS, TEXTS]))
    return chance.choice([old, "", ""]) + text(chance)


def _places(node):
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from _places(node[key])
