"""The routes behind the review page. They are the page's own, and no public interface."""

from dataclasses import replace
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import Response

from spanlore.apps.server.replies import Reply
from spanlore.apps.server.reviews import Item, State
from spanlore.apps.server.workshop import Workshop
from spanlore.core.document import Document, anchors
from spanlore.core.errors import Notices, SpanloreError
from spanlore.formats.jsonl import from_record, to_record
from spanlore.formats.records import Text, json_line
from spanlore.formats.repair import repaired
from spanlore.model.extractor import model_of
from spanlore.text.layout import Layout

MOST_PASTED = 100_000
_MOST_ITEMS = 2**62


class Pasted(BaseModel):
    text: Text


class Decision(BaseModel):
    version: int = Field(ge=0, le=_MOST_ITEMS)
    state: State
    document: dict[str, Any]


def routes(workshop: Workshop) -> APIRouter:
    router, reviews = APIRouter(), workshop.reviews

    async def stored(number: int) -> Item:
        item = await run_in_threadpool(reviews.item, number) if 0 < number < _MOST_ITEMS else None
        if item is None:
            raise HTTPException(404, f"There is no document {number}.")
        return item

    async def shown(number: int) -> Reply:
        """Until someone decides, a document shows what the latest model finds; drafts and a person's labels stay."""
        item = await stored(number)
        document = item.document
        by_person = any(entity.score is None for entity in document.entities or ())
        if item.state == "open" and workshop.model and not by_person and document.drafted_by is None:
            (document,) = await workshop.extract([document])
        words = Layout.of(document).words
        return Reply(item._asdict() | {"document": to_record(document), "words": words})

    @router.get("")
    def overview() -> Reply:
        model, reviewed = workshop.model, reviews.reviewed()
        labels = {*(model.labels if model else ()), *(e.label for d in reviewed for e in d.entities or ())}
        labels.update(workshop.queued_labels)
        relations = {r.label for document in reviewed for r in document.relations or ()}
        relations.update(model_of(model).inventory.relation_labels if model else ())
        return Reply(
            {
                "states": reviews.states(),
                "labels": sorted(labels),
                "relation_labels": sorted(relations),
                "obstacle": workshop.obstacle_to_teaching,
            }
        )

    @router.post("/documents")
    async def paste(body: Pasted) -> Reply:
        if len(body.text) > MOST_PASTED:
            raise HTTPException(413, f"The text is over {MOST_PASTED:,} characters. Paste it in parts.")
        if not body.text.strip():
            raise SpanloreError("The text is empty.")
        return await shown(*await run_in_threadpool(reviews.add, [Document(body.text)]))

    @router.get("/documents/{number}")
    async def document(number: int) -> Reply:
        return await shown(number)

    @router.put("/documents/{number}")
    async def decide(number: int, body: Decision) -> Reply:
        item = await stored(number)
        decided = repaired(from_record(body.document, f"document {number}", Notices()), Notices())
        if decided.text != item.document.text:
            raise SpanloreError("A decision cannot change the text.")
        _check_arguments(decided := replace(decided, entities=decided.entities or ()))
        await run_in_threadpool(reviews.decide, Item(number, body.state, body.version, decided))
        return await shown(number)

    @router.post("/undo")
    async def undo() -> Reply:
        if (number := await run_in_threadpool(reviews.undo)) is None:
            raise SpanloreError("There is nothing to undo.")
        return await shown(number)

    @router.post("/teach")
    def teach() -> Reply:
        taught = workshop.teach()
        return Reply({"f1": taught.measurements["teaching"], "folder": str(workshop.taught_folder)})

    @router.get("/export")
    def export() -> Response:
        lines = "".join(json_line(to_record(document)) for document in reviews.reviewed())
        headers = {"content-disposition": 'attachment; filename="reviewed.jsonl"'}
        return Response(lines, headers=headers, media_type="application/jsonl")

    return router


def _check_arguments(document: Document) -> None:
    """What is saved must be fit to train on."""
    known = anchors(document)
    if any(not known >= {relation.head, relation.tail} for relation in document.relations or ()):
        raise SpanloreError(
            "A relation points at words that are no entity. Label them, or delete the relation."
        )
