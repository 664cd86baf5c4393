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


class Unavailable(SiaError):
    """Redis, the blob store, the gateway or a model cannot be reached."""

    status = 503
