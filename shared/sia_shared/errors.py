"""Errors whose message is meant for the user. Each carries the HTTP status that reports it."""


class SiaError(Exception):
    """Something a user can understand and usually mend. The message is one line."""

    status = 500


class BadInput(SiaError):
    """A file, name or query that cannot be used as given."""

    status = 422


class TooLarge(SiaError):
    """Input past a stated limit. The message names the limit."""

    status = 413


class NotFound(SiaError):
    status = 404


class Conflict(SiaError):
    """A request that the present state rules out."""

    status = 409


class Changed(SiaError):
    """Someone has edited an annotation since the version that a request says it saw."""

    status = 412


class Stalled(SiaError):
    """A request's body stopped arriving."""

    status = 408


class Unavailable(SiaError):
    """The database, Redis, the blob store, the gateway or a model cannot be reached."""

    status = 503


class Outage(Unavailable):
    """A store is out of reach for now. Work that meets this waits instead of failing."""


class Busy(SiaError):
    """The backlog is over its budget."""

    status = 429


class Gone(SiaError):
    status = 410


class Unauthorized(SiaError):
    status = 401


class Forbidden(SiaError):
    status = 403


def from_status(status: int, message: str) -> SiaError:
    """The error that an HTTP status stands for, so that it keeps its type across the wire."""
    kinds = {kind.status: kind for kind in SiaError.__subclasses__()}
    return kinds.get(status, SiaError)(message)
