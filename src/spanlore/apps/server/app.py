"""The routes that programs call, and the wiring of the rest."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles

from spanlore.apps.server import label_studio, workbench
from spanlore.apps.server.guard import Guard
from spanlore.apps.server.openapi import describe_refusals
from spanlore.apps.server.project import Project
from spanlore.apps.server.replies import Reply
from spanlore.apps.server.reviews.edits import RefusedEditError
from spanlore.apps.server.wording import for_the_page
from spanlore.core.document import Document
from spanlore.core.errors import SpanloreError
from spanlore.formats.json_objects import Text
from spanlore.formats.jsonl import DocumentRecord, to_record

MOST_TEXTS = 10_000
_STATIC = Path(__file__).parent / "static"


class Texts(BaseModel, extra="forbid"):
    texts: list[Text] = Field(examples=[["Ada Lovelace wrote to Charles Babbage."]])
    min_score: float = Field(0, ge=0, le=1)


class Documents(BaseModel):
    documents: list[DocumentRecord]
    calibrated: bool = Field(description="Whether scores are probabilities. If not, they only rank results.")


def application(project: Project, token: str | None) -> FastAPI:
    app: FastAPI = FastAPIOffline(
        title="spanlore", version=version("spanlore"), redoc_url=None, default_response_class=Reply
    )

    @app.post("/extract", response_model=Documents)
    async def extract(body: Texts) -> Reply:
        """One document for each text, in order. Offsets count code points, end exclusive."""
        if len(body.texts) > MOST_TEXTS:
            raise HTTPException(413, f"There are over {MOST_TEXTS} texts. Send fewer at a time.")
        found = project.extract(list(map(Document, body.texts)))
        documents = [to_record(document.at_least(body.min_score)) async for document in found]
        model = project.models.in_use
        return Reply({"documents": documents, "calibrated": bool(model and model.calibrated)})

    @app.get("/health")
    async def health() -> Reply:
        """Answers at once, however busy the model is."""
        return Reply({"status": "UP"})

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(
            _STATIC / "index.html", headers={"content-security-policy": "default-src 'self'; img-src data:"}
        )

    @app.exception_handler(SpanloreError)
    async def mistake(request: Request, error: SpanloreError) -> Reply:
        message = for_the_page(str(error)) if request.url.path.startswith("/review/") else str(error)
        return Reply({"detail": message}, 409 if isinstance(error, RefusedEditError) else 400)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Reply:
        """Without the body itself, which may be large or hold credentials. A mistyped key explains a missing one."""
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        place = ".".join(map(str, fault["loc"]))[:200]
        if fault["type"] == "extra_forbidden":
            return Reply({"detail": f"{place}: there is no such key. /docs has those that there are."}, 422)
        advice = "Send JSON, with the header Content-Type: application/json; /docs has its form."
        return Reply({"detail": f"{place}: {fault['msg']}. {advice}"}, 422)

    app.include_router(label_studio.routes(project), tags=["Label Studio"])
    app.include_router(workbench.routes(project), prefix="/review", include_in_schema=False)
    app.mount("/static", StaticFiles(directory=_STATIC))
    describe_refusals(app, bool(token))
    app.add_middleware(Guard, token=token)
    return app
