"""Naming, describing, renaming, merging and removing labels."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field

from spanlore.apps.server.project import Project
from spanlore.apps.server.replies import Reply
from spanlore.apps.server.reviews import labels
from spanlore.apps.server.workbench.shared import LabelName, ask_first, counted, with_overview
from spanlore.formats.labelled.reviews.tables import ROLES_OF

_RENAMABLE = f"entities|relations|records|{ROLES_OF}.+"


class Named(BaseModel):
    kind: Annotated[str, Field(pattern=f"^({_RENAMABLE}|mentions)$", max_length=300)]
    name: LabelName
    description: str = Field("", max_length=2000)


class Renamed(BaseModel):
    kind: Annotated[str, Field(pattern=f"^({_RENAMABLE})$", max_length=300)]
    name: LabelName
    new: LabelName


def routes(project: Project) -> APIRouter:
    router, reviews = APIRouter(), project.reviews

    @router.put("/labels")
    def describe(body: Named) -> Reply:
        with reviews.writing() as db:
            labels.describe(db, body.kind, body.name, body.description.strip())
        return with_overview(project)

    @router.patch("/labels")
    def rename(body: Renamed, sure: bool = False) -> Reply:
        with reviews.writing() as db:
            if (twin := labels.twin_of(db, body.kind, body.new)) in (None, body.name):
                twin = None
            else:
                marks = counted(labels.decided_uses(db, body.kind, body.name), "mark")
                ask_first(sure, f"Merge {body.name} ({marks}) into {twin}? They cannot be told apart again.")
            if body.new != body.name:
                labels.rename(db, body.kind, body.name, twin or body.new)
        return with_overview(project)

    @router.delete("/labels")
    def remove(body: Named, sure: bool = False) -> Reply:
        with reviews.writing() as db:
            uses = labels.decided_uses(db, body.kind, body.name)
            ask_first(sure, f"Remove {body.name}, with {counted(uses, 'mark')}? This cannot be undone.")
            labels.remove(db, body.kind, body.name)
        return with_overview(project)

    return router
