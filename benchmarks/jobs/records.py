"""Records: events from labelled text, and from a spreadsheet with no offsets."""

import json
from dataclasses import replace

import spanlore
from benchmarks.inputs import sample
from benchmarks.runner import arms
from benchmarks.spreadsheet import placement, write_spreadsheet

FEW = 200


def part(run, data_set, name):
    return run.data / "records" / data_set / f"{name}.jsonl.xz"


def f1s(run, model, gold):
    """`anchors` and `fields` are TextEE's trigger classification and argument classification."""
    scores = json.loads(run.spanlore("evaluate", model, gold, "--json")["stdout"])
    records = scores.pop("records")
    kinds = ("anchors", "fields", "anchored_fields", "overlapping_fields", "rows")
    others = {layer: row["f1"] for layer, row in scores.items() if "f1" in row}
    return {kind: records[kind]["f1"] for kind in kinds} | others


def whole(run, data_set):
    train = part(run, data_set, "train")
    if (
        data_set == "synthesis"
    ):  # its relations would more than double the training, and are no part of a record
        train = run.file("train", (replace(document, relations=None) for document in spanlore.read(train)))
    return f1s(run, run.train(train), part(run, data_set, "test"))


def few(run, given):
    train, placed = sample(run, part(run, "phee", "train"), FEW), {}
    if given != "offsets":
        documents, table = run.work / "documents.jsonl", run.work / "rows.csv"
        if not table.exists():
            write_spreadsheet(spanlore.read(train), documents, table)
        complete = ["--complete"] if given == "complete-table" else []
        gold, train = train, run.output("train", "convert", documents, "--rows", table, *complete)
        placed = {"placement": placement(spanlore.read(gold), spanlore.read(train))}
    return f1s(run, run.train(train), part(run, "phee", "test")) | placed


JOBS = {
    "records": arms(whole, ("phee", "synthesis")),
    "records-200": arms(few, ("offsets", "table", "complete-table")),
}
