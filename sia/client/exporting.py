"""What output formats and labelling tools need to know of a collection."""

from typing import Literal

from sia.client.annotating import Annotating
from sia_shared.formats.legend import Legend
from sia_shared.formats.lookup import Lookup


class Exporting(Annotating):
    def legend(self, collection: str | None = None) -> Legend:
        """The collection's facets, the concepts that each can give, and their properties' names."""
        return self._http.call(Legend, "GET", self._in(collection, "legend"))

    def labelling_config(
        self, tool: Literal["label-studio", "cvat"], collection: str | None = None
    ) -> bytes:
        """The configuration with which a labelling tool takes the collection's answers."""
        return self._http.read("GET", self._in(collection, "legend", tool))

    def lookup(self, collection: str | None = None, base: str | None = None) -> Lookup:
        """What `sia_shared.formats.render` needs to write the collection's annotations."""
        return Lookup(legend=lambda: self.legend(collection), mask=self.mask, base=base)
