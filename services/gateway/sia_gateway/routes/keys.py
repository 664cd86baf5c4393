"""Named API keys."""

from typing import Annotated

from fastapi import Path, Response

from sia_gateway import views
from sia_gateway.call import Admin, router
from sia_shared.errors import Conflict
from sia_shared.wire.api import Key, Role

routes = router("keys")

KeyName = Annotated[str, Path(pattern=r"^[A-Za-z0-9_-]{1,64}$")]


@routes.get("/keys", response_model=list[Key])
def keys(call: Admin) -> Response:
    return views.json(call.store.keys.all())


@routes.post("/keys/{name}", status_code=201, response_model=Key)
def create(call: Admin, name: KeyName, role: Role = "annotate") -> Response:
    """Make a key. Its token is in this answer and nowhere else."""
    if call.store.settings.api_key is None:
        raise Conflict("start the gateway with SIA_API_KEY first: without it, no key is checked")
    return views.json(call.store.keys.create(name, role), 201)


@routes.delete("/keys/{name}", status_code=204)
def revoke(call: Admin, name: KeyName) -> None:
    call.store.keys.revoke(name)
