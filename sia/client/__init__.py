"""The typed Python client. Every failure is a `SiaError` with a one-line message."""

from sia.client.auditing import Auditing
from sia.client.exporting import Exporting
from sia.client.learning import Learning
from sia.client.operating import Operating
from sia.client.reviewing import Reviewing
from sia.client.searching import Searching


class Client(Auditing, Exporting, Learning, Reviewing, Searching, Operating):
    """A gateway's API. It can be shared between threads.

    `url` and `api_key` default to `SIA_URL` and `SIA_API_KEY`. Where `collection` may be left
    out, it is `SIA_COLLECTION`, or else the only collection there is.
    """
