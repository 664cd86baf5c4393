"""Format versions. Raise one only together with a migration, tested on `tests/fixtures`."""

from sia_shared.errors import Conflict

STORE_FORMAT = 2
"""Also the name of the database's latest migration."""
ARCHIVE_FORMAT = 2


def refuse_newer(found: int, known: int, what: str) -> None:
    if found > known:
        raise Conflict(
            f"{what} has format version {found}, and this SIA reads up to version {known}: "
            "upgrade SIA"
        )
