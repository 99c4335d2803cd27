"""The API's routers. Each has its whole prefix, because FastAPI would build an included router's routes twice."""

from fastapi import APIRouter

from fairhall._internal.http import problems
from fairhall._internal.http.route import Route

API = "/api/v1"


def api_router(tag: str, prefix: str = "") -> APIRouter:
    return APIRouter(
        prefix=API + prefix,
        tags=[tag],
        route_class=Route,
        responses={"4XX": problems.DOCUMENTED, "5XX": problems.DOCUMENTED},
        generate_unique_id_function=lambda route: route.name,
    )
