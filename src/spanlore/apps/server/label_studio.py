"""Label Studio's ML backend protocol. Its requests carry credentials, so none is logged or echoed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import mean
from typing import Any
from xml.etree import ElementTree

from fastapi import APIRouter
from pydantic import BaseModel, Field

from spanlore.apps.server.project import Project
from spanlore.apps.server.replies import Reply
from spanlore.core.batching import batched
from spanlore.core.document import Document
from spanlore.core.errors import Notices, SpanloreError
from spanlore.formats.labelled.label_studio import results, texts_by_path

_VARIABLE = re.compile(r"\$([\w\[\].]+)")


class Task(BaseModel):
    data: dict[str, Any]


class Tasks(BaseModel):
    tasks: list[Task] = Field(max_length=10_000)
    label_config: str


@dataclass(frozen=True)
class _Text:
    """A <Text> of the config, with the <Labels> that point at it, by their names.

    Each gives the project's spelling of its labels, since Label Studio shows no other.
    """

    name: str
    value: str
    controls: dict[str, dict[str, str]]

    def of(self, task: Task) -> Document:
        """The value is a path, such as `$doc.body`, or words with paths among them."""
        texts = texts_by_path(task.data)

        def filled(variable: re.Match[str]) -> str:
            # A project made by importing a .txt file has its one value under "$undefined$".
            for key in (variable[1], re.sub(r"\.(\d+)\b", r"[\1]", variable[1]), "$undefined$"):
                if key in texts:
                    return texts[key]
            raise SpanloreError(f"a task has no text under {variable[1]!r}, which label_config names.")

        return Document(
            texts[self.value[1:]] if self.value[1:] in texts else _VARIABLE.sub(filled, self.value)
        )

    def results(self, document: Document, prefix: str) -> list[dict[str, Any]]:
        """An entity goes to the first control with its label, or else to one that lists none."""
        controls = sorted(self.controls.items(), key=lambda control: not control[1])
        entities, owners = [], []
        for entity in document.entities or ():
            label = entity.label.casefold()
            for name, labels in [
                (name, labels) for name, labels in controls if label in labels or not labels
            ][:1]:
                entities.append(replace(entity, label=labels.get(label, entity.label)))
                owners.append(name)
        found = results(replace(document, entities=entities), "", self.name, Notices())
        for region, name in zip(found, owners, strict=False):
            region["from_name"] = name
        return [
            result | {key: prefix + result[key] for key in ("id", "from_id", "to_id") if key in result}
            for result in found
        ]


def _texts_in(config: str) -> list[_Text]:
    try:
        if "<!ENTITY" in config:
            raise ElementTree.ParseError("it declares entities")
        view = ElementTree.fromstring(config)
    except (ElementTree.ParseError, ValueError) as error:
        raise SpanloreError(f"label_config is not valid XML: {error}.") from None
    texts = [_Text(text.get("name", ""), text.get("value", ""), {}) for text in view.iter("Text")]
    by_name = {text.name: text for text in texts}
    for control in view.iter("Labels"):
        labels = {
            name.strip().casefold(): label.get("alias") or label.get("value", "")
            for label in control.iter("Label")
            for name in (
                label.get("value", ""),
                label.get("alias", ""),
                *label.get("predicted_values", "").split(","),
            )
        }
        for target in by_name.keys() & control.get("toName", "").split(","):
            by_name[target].controls[control.get("name", "")] = labels
    if labelled := [text for text in texts if text.controls]:
        return labelled
    raise SpanloreError("label_config has no <Labels> that points at a <Text>. Use the NER template.")


def _prediction(texts: Sequence[_Text], documents: Sequence[Document], version: str) -> dict[str, Any]:
    found = [
        result
        for number, (text, document) in enumerate(zip(texts, documents, strict=True))
        for result in text.results(document, f"t{number}" if number else "")
    ]
    scores = [result.get("score", 0.0) for result in found if result["type"] == "labels"]
    return {"result": found, "score": mean(scores or [0.0]), "model_version": version}


def routes(project: Project) -> APIRouter:
    router = APIRouter()

    @router.post("/setup")
    async def setup() -> Reply:
        """The version changes with the model, so that Label Studio predicts its tasks again."""
        return Reply({"model_version": f"spanlore-{project.models.version}"})

    @router.post("/predict")
    async def predict(body: Tasks) -> Reply:
        """A prediction for each task, with the labels that the project has."""
        texts, version = _texts_in(body.label_config), f"spanlore-{project.models.version}"
        asked = [text.of(task) for task in body.tasks for text in texts]
        found = [document async for document in project.extract(asked)]
        return Reply({"results": [_prediction(texts, part, version) for part in batched(found, len(texts))]})

    @router.post("/webhook", status_code=201)
    async def webhook() -> Reply:
        """Acknowledged, and otherwise ignored: teach from an export."""
        return Reply({"status": "ok"}, 201)

    return router
