"""The routes behind the workbench. They are the page's own, and no public interface."""

from fastapi import APIRouter, Depends

from spanlore.apps.server.workbench import library, reviewing, studio
from spanlore.apps.server.workshop import Workshop


def routes(workshop: Workshop) -> APIRouter:
    router = APIRouter(dependencies=[Depends(workshop.open)])
    for part in (library, reviewing, studio):
        router.include_router(part.routes(workshop))
    return router
