"""The API's routers. Each has its whole prefix, because FastAPI would build an included router's routes twice."""

from fastapi import APIRouter

from fairhall._internal.http import problems

API = "/api/v1"


def api_router(tag: str, prefix: str = "") -> APIRouter:
    return APIRouter(
        prefix=API + prefix,
        tags=[tag],
        responses={"4XX": problems.DOCUMENTED, "5XX": problems.DOCUMENTED},
        generate_unique_id_function=lambda route: route.name,
    )
