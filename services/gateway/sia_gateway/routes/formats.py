"""The output formats, and the legend that tools need to read a collection's answers."""

from typing import Literal

from fastapi import Response

from sia_gateway import views
from sia_gateway.call import Anyone, Call, Name, router
from sia_shared import formats
from sia_shared.formats import cvat, label_studio
from sia_shared.formats.legend import Legend, legend_of

routes = router("formats")


@routes.get("/formats")
def list_formats(call: Anyone) -> list[formats.Format]:
    """The formats that `format=` takes. A search takes those that are not `per_image`."""
    return list(formats.FORMATS.values())


@routes.get("/collections/{name}/legend", response_model=Legend)
def legend(call: Anyone, name: Name) -> Response:
    """The collection's facets, the concepts that each can give, and their properties' names."""
    return views.json(legend_for(call, name))


@routes.get("/collections/{name}/legend/{tool}", response_class=Response)
def labelling_config(call: Anyone, name: Name, tool: Literal["label-studio", "cvat"]) -> Response:
    """The configuration with which a labelling tool takes the collection's answers."""
    known = legend_of(call.taxonomy(name))
    if tool == "cvat":
        return Response(cvat.config(known), media_type="application/json")
    return Response(label_studio.config(known), media_type="application/xml")


def legend_for(call: Call, name: str) -> Legend:
    """Empty for a collection that has learned nothing yet."""
    collection = call.store.collections.get(name)
    return legend_of(call.taxonomy(name)) if collection.taxonomy else Legend()
