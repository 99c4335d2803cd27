"""The screens' shells. Everything that a screen shows beyond its shell comes from the API."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from fastapi.templating import Jinja2Templates

from fairhall._internal import time_limits
from fairhall._internal.office import demo
from fairhall._internal.venues import staff
from fairhall._internal.web.access import TheStore
from fairhall._internal.web.reference import page

STATIC = Path(__file__).parent / "static"

_TEMPLATES = Jinja2Templates(Path(__file__).parent / "templates")
_TEMPLATES.env.globals["time_limits"] = time_limits

_SCREENS = {
    "cashier": "Cashier",
    "terminal": "Terminal",
    "console": "Caller's console",
    "hall-display": "Hall display",
    "disputes": "Dispute replay",
    "counter": "Counter",
    "customer-display": "Customer display",
    "kiosk": "Kiosk",
    "monitor": "Pacific Hold'em Poker",
    "play": "Pacific Hold'em Poker",
    "verify": "Check a draw",
    "approvals": "Approvals",
    "office": "Office",
    "setup": "Set up",
}

router = APIRouter(include_in_schema=False)


@router.get("/")
async def home(request: Request, store: TheStore) -> Response:
    if not await staff.any_exist(store.pool):
        return RedirectResponse("/setup", 303)
    directory = demo.directory(store) if store.settings.demo else None
    return _TEMPLATES.TemplateResponse(
        request, "home.html", {"settings": store.settings, "directory": directory}
    )


# These two are not coroutines, so they run in a thread. Each takes a second to make, the first time.
@router.api_route("/openapi.json", methods=["GET", "HEAD"])
def openapi(request: Request) -> Response:
    return JSONResponse(request.app.openapi())


@router.get("/docs")
def reference(request: Request, store: TheStore) -> Response:
    if request.app.state.reference is None:  # It is the same for every reader, and takes a while to make.
        found = page.arrange(request.app.openapi())
        template = _TEMPLATES.get_template("reference.html")
        request.app.state.reference = template.render(settings=store.settings, **found)
    return HTMLResponse(request.app.state.reference)


def _shell(name: str, title: str) -> Callable[..., Awaitable[Response]]:
    async def shell(request: Request, store: TheStore) -> Response:
        context = {"settings": store.settings, "screen": name, "title": title}
        return _TEMPLATES.TemplateResponse(request, "screen.html", context)

    return shell


for _name, _title in _SCREENS.items():
    router.add_api_route(f"/{_name}", _shell(_name, _title))
