"""A sender's time zone: an IANA name, or an offset such as UTC+09:00."""

import re
from datetime import UTC, date, datetime, time, timezone, tzinfo
from zoneinfo import ZoneInfo

# ZoneInfo looks a name up as a path, and then as a chain of packages to import.
_NAME = re.compile(r"[A-Z][\w+-]{0,30}(/[A-Z][\w+-]{0,30}){0,2}", re.ASCII)


def zone_name(claimed: str, moment: datetime | None = None) -> str:
    """What a client claims, if it is a real zone; or else the offset of its timestamp."""
    if _zone(claimed):
        return claimed
    offset = moment.utcoffset() if moment else None
    return str(timezone(offset))[:9] if offset else "UTC"


def noon(day: date, zone: str) -> datetime:
    return datetime.combine(day, time(12), _zone(zone) or UTC)


def _zone(name: str) -> tzinfo | None:
    try:
        if re.fullmatch(r"UTC[+-]\d\d:\d\d", name, re.ASCII):
            return datetime.strptime(name, "UTC%z").tzinfo
        return ZoneInfo(name) if _NAME.fullmatch(name) else None
    except (KeyError, ValueError, OSError):
        return None
