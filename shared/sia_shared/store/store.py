"""The stores of one process, opened together."""

from sia_shared.queue.app import Waker
from sia_shared.settings import Settings
from sia_shared.store.annotations import Annotations
from sia_shared.store.blobs import open_blobs
from sia_shared.store.collections import Collections
from sia_shared.store.database import connect
from sia_shared.store.examples import Examples
from sia_shared.store.keys import Keys
from sia_shared.store.ledger import Ledger
from sia_shared.store.references import References
from sia_shared.store.search import Search


class Store:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = connect(settings)
        self.blobs = open_blobs(settings)
        self.ledger = Ledger(self.database, settings, Waker(settings).wake)
        self.references = References(self.database, self.blobs, self.ledger, settings)
        self.collections = Collections(self.database, self.blobs)
        self.examples = Examples(self.database)
        self.annotations = Annotations(self.database)
        self.search = Search(self.database, self.collections, self.annotations)
        self.keys = Keys(self.database)

    def read(self, blob: str) -> bytes:
        return b"".join(self.blobs.chunks(blob))
