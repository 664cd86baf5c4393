"""Reads a date as cameras, phones and editors spell it, and writes it in ISO 8601."""

import re
from contextlib import suppress
from datetime import date, datetime

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MONTH_NAME = rf"(?P<month>{'|'.join(MONTHS)})[a-z]*\.?"
SPELLINGS = (
    r"(?P<year>\d{4})[-:/._ ] ?(?P<month>\d\d?)[-:/._ ] ?(?P<day>\d\d?)(?P<time>.*)",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?P<time>.*)",
    r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})(?P<time>.*)",
    r"(?P<either>\d\d?)[-:/](?P<other>\d\d?)[-:/](?P<year>\d{4})(?P<time>.*)",
    rf"(\w+,? )?(?P<day>\d\d?)[- ]{MONTH_NAME}[-, ]+(?P<year>\d{{4}})(?P<time>.*)",
    rf"(\w+,? )?{MONTH_NAME} (?P<day>\d\d?),? (?P<year>\d{{4}})(?P<time>.*)",
    rf"(\w+,? )?{MONTH_NAME} (?P<day>\d\d?)(?P<time> \S+) (\w+ )?(?P<year>\d{{4}})",
)
TIME = re.compile(
    r"""[-:T_, ]* (?P<hour>\d\d?) [-:. ]?\ ? (?P<minute>\d\d?)
        ([:.]?\ ? (?P<second>\d\d?) (?P<fraction>\.\d+)? | -(?P<dashed>\d\d)(?![:\d]))?
        \ ? ((?P<half>[ap])\.?m\.?)? \ ? (?P<zone>Z | [-+]\d\d(:?\d\d)?)?""",
    re.VERBOSE | re.IGNORECASE,
)


def iso(text: str, zone: str = "") -> str | None:
    """The moment, or only the day if the time is missing or impossible.

    None if there is no such day, or if it could be either of two, like 03/04/2019.
    """
    for spelling in SPELLINGS:
        if found := re.fullmatch(spelling, text, re.IGNORECASE):
            with suppress(ValueError):
                day = _day(found.groupdict())
                return _moment(day, found["time"], zone) or day.isoformat()
    return None


def _day(parts: dict[str, str]) -> date:
    if "either" in parts:
        month, day = sorted((int(parts["either"]), int(parts["other"])))
        if month < day <= 12:
            raise ValueError("either number could be the month")
        return date(int(parts["year"]), month, day)
    name = parts["month"].lower()
    month = MONTHS.index(name) + 1 if name in MONTHS else int(name)
    return date(int(parts["year"]), month, int(parts["day"]))


def _moment(day: date, text: str, zone: str) -> str | None:
    if not (found := TIME.fullmatch(text)):
        return None
    hour, minute = int(found["hour"]), int(found["minute"])
    second = int(found["second"] or found["dashed"] or 0)
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] in "pP" else 0)
    local = f"{day}T{hour:02}:{minute:02}:{second:02}{found['fraction'] or ''}"
    for moment in (local + (found["zone"] or zone).upper(), local):
        with suppress(ValueError):
            return datetime.fromisoformat(moment).isoformat()
    return None
