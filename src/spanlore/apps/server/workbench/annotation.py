"""Showing a document, and changing its sentences."""

from typing import Annotated, Any, Literal, cast

from fastapi import APIRouter, Body, Query
from pydantic import BaseModel, Field
from starlette.responses import Response

from spanlore.apps.server.assignments import Place
from spanlore.apps.server.project import Project
from spanlore.apps.server.replies import Reply
from spanlore.apps.server.reviews import documents, edits, exports, occurrences
from spanlore.apps.server.workbench.shared import LabelName, Number, Reviewer, download, with_overview
from spanlore.formats.json_objects import Text, json_line
from spanlore.formats.jsonl import EntityRecord, EventRecord, FieldRecord, RelationRecord, to_record
from spanlore.formats.labelled.reviews.sentences import Content, Scope, State


class Words(BaseModel):
    start: int
    end: int


class Mention(Words):
    cluster: int


class FilledForm(EventRecord):
    anchor: Words  # type: ignore[assignment]
    fields: list[FieldRecord]


class LookedFor(BaseModel):
    labels: list[LabelName] | None
    relations: bool
    clusters: bool
    records: dict[LabelName, list[LabelName]] = {}


class Sentence(BaseModel):
    id: Number
    version: str
    state: State
    scope: LookedFor
    entities: list[EntityRecord]
    relations: list[RelationRecord]
    mentions: list[Mention]
    records: list[FilledForm] = []

    def change(self) -> edits.Change:
        content = self.model_dump(mode="json", include=set(Content.__annotations__), exclude_none=True)
        return edits.Change(
            self.id, self.version, self.state, cast(Scope, dict(self.scope)), cast(Content, content)
        )


Token = Annotated[str, Field(pattern=r"^[0-9a-f]{16,64}$")]


class Edit(BaseModel):
    token: Token
    sentences: list[Sentence]


class Everywhere(BaseModel):
    entity: EntityRecord

    def given(self) -> dict[str, Any]:
        return self.entity.model_dump(include={"label", "links"}, exclude_none=True)


class Asked(Everywhere):
    name: Annotated[Text, Field(min_length=1, max_length=1000)]
    after: Number = 0


class Agreed(Everywhere):
    token: Token
    places: list[tuple[Number, str, Number, Number]]


def routes(project: Project) -> APIRouter:
    router, reviews, assignments = APIRouter(), project.reviews, project.assignments

    @router.post("/next")
    def following(
        reviewer: Reviewer,
        after: Annotated[Number | None, Body()] = None,
        passed: Annotated[list[Number] | None, Body()] = None,
    ) -> Reply:
        """The most useful sentence that was not `passed` over, or else the document that comes `after` this one."""
        with reviews.writing() as db:  # the lock keeps two reviewers from taking one place
            if after is None:
                place = assignments.most_useful(db, reviewer.name, passed or [])
            else:
                place = assignments.next_document(db, reviewer.name, after)
            assignments.assign(reviewer.name, place)
        return with_overview(project, place=place and place._asdict())

    @router.get("/documents/{number}")
    def document(
        number: Number, reviewer: Reviewer, position: Annotated[Number | None, Query()] = None
    ) -> Reply:
        """With a `position`, only the sentences around it get new predictions."""
        with reviews.reading() as db:
            documents.stored(db, number)  # nobody is assigned to one that is gone
        assignments.assign(reviewer.name, Place(number, position or 0))
        project.preannotator.read_document(number, position)
        with reviews.reading() as db:
            shown = documents.shown(db, number)
        project.preannotator.read_ahead(number if position is None else None)
        others = [
            name for name, place in assignments.others(reviewer.name).items() if place.document == number
        ]
        return with_overview(project, document=shown | {"others": others})

    @router.post("/edits")
    def edit(body: Edit, reviewer: Reviewer) -> Reply:
        with reviews.writing() as db:
            edits.apply(db, body.token, reviewer, [sentence.change() for sentence in body.sentences])
        assignments.assign(reviewer.name)
        return with_overview(project)

    @router.post("/everywhere/preview")
    def preview(body: Asked) -> Reply:
        """The sentences are read first, or a longer name in them would be unknown."""
        with reviews.reading() as db:
            unread = occurrences.preview(db, body.name, body.given(), body.after)
        project.preannotator.read_sentences({shown["place"].sentence for shown in unread.places})
        with reviews.reading() as db:
            return Reply(occurrences.preview(db, body.name, body.given(), body.after, unread.last)._asdict())

    @router.post("/everywhere")
    def everywhere(body: Agreed, reviewer: Reviewer) -> Reply:
        places = list(map(occurrences.Place._make, body.places))
        with reviews.writing() as db:
            changes = occurrences.changes_at(db, places, body.given())
            edits.apply(db, body.token, reviewer, changes, from_afar=True)
        left = len({place.sentence for place in places}) - len(changes)
        return with_overview(project, changed=len(changes), left=left)

    @router.post("/steps/{way}")
    def step(way: Literal["undo", "redo"], reviewer: Reviewer) -> Reply:
        with reviews.writing() as db:
            taken = edits.step(db, reviewer, way == "undo")
        model_message = project.trainer.unlearn(taken)
        return with_overview(project, **taken._asdict(), model_message=model_message)

    @router.get("/export")
    def export() -> Response:
        with reviews.reading() as db:
            gold = exports.gold(db)
        return download("".join(json_line(to_record(document)) for document in gold), "checked.jsonl")

    return router
