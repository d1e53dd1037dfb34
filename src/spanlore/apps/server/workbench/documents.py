"""Adding, listing and removing documents."""

from collections.abc import Iterable
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Query, Request
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from spanlore.apps.server import uploads
from spanlore.apps.server.project import Project
from spanlore.apps.server.replies import Reply
from spanlore.apps.server.reviews import documents, revisions
from spanlore.apps.server.workbench.shared import Number, Reviewer, Words, ask_first, counted, with_overview
from spanlore.core.document import Document
from spanlore.core.errors import Notices, SpanloreError
from spanlore.formats.json_objects import Text
from spanlore.formats.labelled.reviews.sentences import sentence_spans

MOST_PASTED, PAGE_SIZE = 100_000, 50


def _filter(
    words: Words = "",
    state: Annotated[str, Query(pattern=f"^({'|'.join(documents.STATES)})$")] = "",
    label: Words = "",
) -> documents.Filter:
    return documents.Filter(words, state, label)


Filter = Annotated[documents.Filter, Depends(_filter)]


def routes(project: Project) -> APIRouter:
    router, reviews = APIRouter(), project.reviews

    @router.get("/overview")
    def overview() -> Reply:
        return with_overview(project)

    @router.get("/documents")
    def listed(reviewer: Reviewer, wanted: Filter, page: Annotated[Number, Query()] = 0) -> Reply:
        with reviews.reading() as db:
            numbers = documents.matching(db, wanted)
            shown = documents.listed(db, numbers[page * PAGE_SIZE :][:PAGE_SIZE])
        others = {place.document: name for name, place in project.assignments.others(reviewer.name).items()}
        return with_overview(project, documents=shown, numbers=numbers, page_size=PAGE_SIZE, others=others)

    @router.delete("/documents")
    def remove(numbers: Annotated[list[Number], Body(embed=True)], sure: bool = False) -> Reply:
        with reviews.writing() as db:
            found = documents.listed(db, numbers)
            checked = sum(document["checked"] for document in found)
            learnt = " Models that learnt them hold them until you delete those too." * bool(
                checked and project.models.entries()
            )
            what = f"{counted(len(found), 'document')}, with {counted(checked, 'checked sentence')}"
            ask_first(sure, f"Remove {what}? This cannot be undone.{learnt}")
            documents.remove(db, numbers)
        reviews.erase_deleted()
        return with_overview(project, said=f"Removed {what}.")

    @router.post("/documents")
    def paste(text: Annotated[Text, Body(embed=True)]) -> Reply:
        if len(text) > MOST_PASTED:
            raise HTTPException(413, f"The text is over {MOST_PASTED:,} characters. Add it as a file.")
        if not text.strip():
            raise SpanloreError("The text is empty.")
        (number,) = project.queue([Document(text)], Notices())
        return with_overview(project, number=number)

    @router.post("/uploads/documents")
    async def add_documents(
        request: Request, name: Words, text_column: Words = "", id_column: Words = "", sure: bool = False
    ) -> Reply:
        notices = Notices()
        async with uploads.received(request, name, reviews) as path:
            read = uploads.documents_in(
                path, name, notices, text_column=text_column or None, id_column=id_column or None
            )
            said = await run_in_threadpool(keep_documents, read, name, notices, sure)
        project.preannotator.read_ahead()
        return await run_in_threadpool(
            with_overview, project, said=[said, *uploads.notice_lines(notices, path, name)]
        )

    def keep_documents(read: Iterable[Document], name: str, notices: Notices, sure: bool) -> str:
        split = [(document, sentence_spans(document)) for document in read]  # before the file is locked
        with reviews.writing() as db:
            added, changed, removed, lost = revisions.add_file(db, name, split, notices)
            if not changed and not removed:
                return f"{name}: documents added: {added:,}."
            what = f"documents added: {added:,}, changed: {changed:,}, removed: {removed:,}"
            checks = f"Checked sentences that are lost or need checking again: {lost:,}."
            ask_first(sure, f"Another {name} is here already. If this one replaces it, {what}. {checks}")
        reviews.erase_deleted()
        return f"{name}: {what}. {checks}"

    return router
