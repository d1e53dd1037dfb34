"""What the workbench stores, through its routes and without a model."""

import gzip
import json
import random
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import partial

import pytest
from reviewing import Reviewer, write_version_1
from support import linked, marked, named

import spanlore
from spanlore import Document, Entity, Link, SpanloreError
from spanlore.apps.server import Project, guard, uploads
from spanlore.apps.server.reviews import edits, occurrences, progress
from spanlore.apps.server.reviews.history import ModelVersion
from spanlore.formats.jsonl import to_record

STORY = linked(
    "[Ada Roe|PER] runs [Halvex|ORG]. She likes [Bergen|LOC]. Nothing happened. [Omar|PER] left [Ostby|LOC].",
    [("Ada Roe", "runs", "Halvex"), ("She", "likes", "Bergen"), ("Omar", "knows", "Ada Roe")],
    [["Ada Roe", "She"]],
    id="memo",
    extra={"year": 2020},
)


@pytest.fixture
def ana(tmp_path):
    return Reviewer(Project(None, {}, tmp_path / "reviews.sqlite"))


@pytest.fixture
def ben(ana):
    return Reviewer(ana.project, "Ben")


def test_only_checked_sentences_are_gold(ana):
    ana.add(STORY)
    assert ana.gold() == []
    ana.check(positions=[1, 3])
    she, omar = ana.gold()
    assert (she.id, she.text, she.extra) == ("memo#2", "She likes Bergen.", {"year": 2020})
    assert (named(she), len(she.relations)) == ([("Bergen", "LOC")], 1)
    assert (omar.text, omar.relations) == ("Omar left Ostby.", ())
    ana.check()
    assert (
        ana.gold()
        == spanlore.read(ana.project.reviews.path)
        == [replace(STORY, annotated_labels=["LOC", "ORG", "PER"])]
    )


def test_a_label_that_came_later_was_not_looked_for(ana):
    ana.add(marked("[Ada|PER] runs Halvex."))
    ana.check()
    ana.ask("PUT", "/labels", {"kind": "entities", "name": "ORG"})
    ana.ask("PUT", "/labels", {"kind": "relations", "name": "runs"})
    assert [(document.annotated_labels, document.relations) for document in ana.gold()] == [(("PER",), None)]


def test_gold_has_the_link_on_show_and_no_score(ana):
    links = (Link("P1", "Ada", 0.9), Link("P2", "Adam", 0.1))
    ana.add(
        Document("Ada left.", entities=[Entity(0, 3, "PER", score=0.4, links=links)], drafted_by=("terms",))
    )
    ana.check()
    assert to_record(ana.gold()[0]) == {
        "text": "Ada left.",
        "annotated_labels": ("PER",),
        "entities": [
            {"start": 0, "end": 3, "label": "PER", "text": "Ada", "links": [{"id": "P1", "name": "Ada"}]}
        ],
    }


def test_rows_with_one_text_stay_apart_and_a_second_upload_adds_none(ana):
    table = "id,text\n1,Same words.\n2,Same words.\n"
    assert ana.upload("documents", "a.csv", table).json()["said"] == ["a.csv: documents added: 2."]
    assert "here already: 2" in ana.upload("documents", "a.csv", table).json()["said"][1]
    assert [document["name"] for document in ana.ask("GET", "/documents")["documents"]] == ["1", "2"]


def test_drafts_of_a_known_document_reach_only_untouched_sentences(ana):
    ana.add(STORY.unannotated())
    ana.check(positions=[0])
    ana.add(STORY)
    assert [len(sentence["entities"]) for sentence in ana.sentences()] == [0, 1, 0, 2]


def test_an_edit_of_a_changed_sentence_is_refused_whole(ana, ben):
    ana.add(STORY)
    seen = ben.sentences()
    ana.check(positions=[1])
    reply = ben.send(*(sentence | {"state": "skipped"} for sentence in seen))
    assert (reply.status_code, reply.json()["detail"][:11]) == (409, "Ana changed")
    assert [sentence["state"] for sentence in ben.sentences()] == ["open", "checked", "open", "open"]


@pytest.mark.parametrize(
    "change",
    [
        {"entities": [{"start": 13, "end": 24, "label": "ORG"}]},
        {"relations": [{"head": {"start": 0, "end": 7}, "tail": {"start": 0, "end": 7}, "label": "is"}]},
    ],
    ids=["across sentences", "from a span to itself"],
)
def test_an_unfit_edit_is_refused(ana, change):
    ana.add(STORY)
    assert ana.send(ana.sentences()[0] | change).status_code == 409


def test_a_name_is_labelled_everywhere_in_one_edit(ana):
    texts = [
        "HALVEX and Halvexa.",
        "[Halvex Steel|ORG] grew.",
        "[Halvex|LOC] is far.",
        "We saw Halvex.",
        "Ask Halvex.",
    ]
    ana.add(*map(marked, texts))
    ana.check(4)
    reply = ana.everywhere("Halvex", "ORG")

    def found():
        return [
            [(e["start"], e["end"], e["label"]) for e in ana.sentences(n)[0]["entities"]] for n in range(1, 6)
        ]

    assert (len(reply["places"]), reply["disagreeing"], len(ana.gold())) == (2, 1, 1)
    assert found() == [[(0, 6, "ORG")], [(0, 12, "ORG")], [(0, 6, "LOC")], [], [(4, 10, "ORG")]]
    ana.ask("POST", "/steps/undo")
    assert found() == [[], [(0, 12, "ORG")], [(0, 6, "LOC")], [], []]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Işık", "IŞIK and Işık.", ["IŞIK", "Işık"]),
        ("José Roe", "Jose Roe met (JOSÉ  ROE), not José, Roe.", ["Jose Roe", "JOSÉ  ROE"]),
        ("COVID", "Covid or covid?", ["Covid"]),
        ("50 mW", "From 50 MW to 50 mW.", ["50 mW"]),
        ("$500", "Pay €500, 500 or $500.", ["$500"]),
        ("HER2", "HER2- and HER2+ tumours, and Her2-driven ones", ["Her2"]),
        ("20 °C", "From -20 °C to 20°C.", ["20°C"]),
        ("May", "MAY may come.", ["MAY"]),
        ("Acme Inc.", "Both ACME Inc. and Acme Inc, too", ["ACME Inc.", "Acme Inc"]),
        ("U.S. Navy", "The US Navy left.", ["US Navy"]),
        ("林美玲", "林美玲在杭州", ["林美玲"]),
    ],
)
def test_everywhere_marks_the_same_name_and_no_other(ana, name, text, expected):
    ana.add(Document(text))
    ana.everywhere(name, "X")
    entities = [entity for sentence in ana.sentences() for entity in sentence["entities"]]
    assert [text[entity["start"] : entity["end"]] for entity in entities] == expected


@pytest.mark.parametrize("guess", ["links", "candidates"])
def test_checking_a_sentence_makes_no_guess_a_link(ana, guess):
    entity = Entity(0, 7, "X", score=0.9, **{"links": ()} | {guess: (Link("N1", "nitrate", 0.886),)})
    ana.add(Document("nitrite", entities=[entity]))
    assert [link["id"] for link in ana.sentences()[0]["entities"][0]["candidates"]] == ["N1"]
    ana.check()
    assert to_record(ana.gold()[0])["entities"][0].keys() == {"start", "end", "label", "text"}


def test_disputed_drafts_come_first_and_reviewers_get_different_documents(ana, ben):
    ana.add(
        *(
            Document("Ada left.", n, [Entity(0, 3, "PER", score=score)], drafted_by=("a", "b"))
            for n, score in enumerate([1.0, 0.5, 0.7])
        )
    )
    assert [reviewer.ask("POST", "/next", {})["place"]["document"] for reviewer in (ana, ben, ana)] == [
        2,
        3,
        2,
    ]
    assert [reviewer.ask("POST", "/next", {"after": 1})["place"]["document"] for reviewer in (ben, ana)] == [
        3,
        2,
    ]


def test_search_and_filters(ana):
    ana.add(STORY, marked("Straße [X|LOC].", id="Letter 7"), Document("Nothing, 100%."))
    ana.check(2)
    ana.check(1, [0])

    def found(**query):
        return [document["number"] for document in ana.ask("GET", "/documents", **query)["documents"]]

    assert [found(words=words) for words in ("NOTHING", "strasse", "letter", "%")] == [[1, 3], [2], [2], [3]]
    assert [found(state=state) for state in ("open", "started", "checked", "skipped")] == [
        [1, 3],
        [1],
        [2],
        [],
    ]
    assert (found(label="LOC"), found(label="likes"), found(label="LOC", state="open")) == ([1, 2], [1], [1])


def test_a_removed_label_is_neither_predicted_nor_looked_for(ana):
    ana.add(
        Document("Ada left.", entities=[Entity(0, 3, "MISC", score=0.5)]), marked("[Ben|PER] [left|MISC]")
    )
    ana.check(2)
    ana.ask("DELETE", "/labels", {"kind": "entities", "name": "MISC"}, sure=True)
    assert ana.sentences()[0]["entities"] == []
    assert ana.gold() == [marked("[Ben|PER] left", annotated_labels=["PER"])]
    assert ana.client.put("/labels", json={"kind": "entities", "name": "per"}).status_code == 400
    ana.add(Document("Eva left."))
    ana.upload("terms", "odd.txt", "Eva", label="MISC")
    assert [entity["label"] for entity in ana.sentences(3)[0]["entities"]] == ["MISC"]


def test_an_old_name_of_a_label_comes_back_by_no_undo_file_or_waiting_edit(ana, ben):
    ana.add(marked("[Ada|PER] left."), marked("[Ben|PER] left."))
    ana.check(1)
    waiting = ben.sentences(2)[0] | {
        "state": "checked",
        "scope": {"labels": ["PER"], "relations": False, "clusters": False},
    }
    ana.ask("POST", "/steps/undo")
    for old, new in (("PER", "human"), ("human", "person")):
        ana.ask("PATCH", "/labels", {"kind": "entities", "name": old, "new": new})
    ana.ask("POST", "/steps/redo")
    ben.send(waiting)
    ana.add(marked("[Omar|PER] left.", annotated_labels=["PER"]))
    ana.check(3)
    (run,) = {(document.entities[0].label, document.annotated_labels) for document in ana.gold()}
    assert (len(ana.gold()), run) == (3, ("person", ("person",)))


def test_a_merge_claims_no_sentence_for_a_label_that_was_not_looked_for(ana):
    ana.add(marked("[Bergen|CITY] is in Norway."))
    ana.check()
    ana.ask("PUT", "/labels", {"kind": "entities", "name": "LOC"})
    ana.ask("PATCH", "/labels", {"kind": "entities", "name": "CITY", "new": "loc"}, sure=True)
    assert (named(ana.gold()[0]), ana.sentences()[0]["scope"]["labels"]) == ([("Bergen", "LOC")], [])


def test_a_corrected_text_keeps_the_work_on_its_unchanged_sentences(ana):
    story = replace(STORY, id=None)
    ana.upload("documents", "a.jsonl", json.dumps(to_record(story)))
    ana.check()
    corrected = json.dumps({"text": story.text.replace("Ada Roe runs", "Ada Rowe runs")})
    ana.upload("documents", "a.jsonl", f'{{"text": "New."}}\n{corrected}', sure=True)
    assert [sentence["state"] for sentence in ana.sentences(1)] == ["open", "checked", "checked", "open"]
    assert [(named(part), len(part.relations)) for part in ana.gold()] == [([("Bergen", "LOC")], 1)]
    assert [entity["start"] for entity in ana.sentences(1)[3]["entities"]] == [
        e.start + 1 for e in STORY.entities[3:]
    ]


def test_a_long_preview_comes_in_parts_and_marks_what_is_doubtful(ana, monkeypatch):
    monkeypatch.setattr(occurrences, "MOST_SENTENCES", 2)
    ana.add(
        *map(Document, ["Ask Turkey.", "We ate turkey.", "See the Turkey Trot.", "A Wild Turkey.", "Turkey."])
    )
    asked, doubts = {"name": "Turkey", "entity": {"start": 0, "end": 1, "label": "X"}, "after": 0}, []
    while asked["after"] is not None:
        shown = ana.ask("POST", "/everywhere/preview", asked)
        doubts.append([place["doubt"] and place["doubt"].split()[-1] for place in shown["places"]])
        asked["after"] = shown["last"]
    assert doubts == [[None, "case"], ["name", "name"], [None]]


@pytest.mark.parametrize(
    ("scores", "verdict"),
    [
        ([], "Train or teach"),
        ([(100, 0.6), (120, 0.7)], "Too early to tell. Make another model at 150"),
        ([(100, 0.6), (200, 0.75)], "More labels still help"),
        ([(50, 0.6), (100, 0.62)], "Too early to tell. From 50 to 100"),
        ([(100, 0.5), (500, 0.8), (1000, 0.81)], "More labels have not clearly helped"),
    ],
)
def test_the_verdict_on_more_labels_allows_for_chance(scores, verdict):
    entries = [ModelVersion("trained", "", None, 0, checked, checked // 5, f1) for checked, f1 in scores]
    assert progress.verdict(progress.learning_curve(entries)).startswith(verdict)


def test_a_term_list_pre_annotates_and_is_searched(ana):
    ana.add(Document("The gasket leaks."))
    ana.sentences()
    assert ana.upload("terms", "parts.csv", "id;name\r\nP7;gasket\r\n", label="part").status_code == 200
    ((entity,),) = (sentence["entities"] for sentence in ana.sentences())
    assert (entity["label"], entity["links"][0]["id"], entity["evidence"][0]["source"]) == (
        "part",
        "P7",
        "parts.csv#P7",
    )
    assert [term["id"] for term in ana.ask("GET", "/terms", words="gaskets")["terms"]] == ["P7"]


@pytest.mark.parametrize("kind", ["documents", "terms"])
def test_a_files_name_does_not_choose_where_it_is_written(ana, tmp_path, kind):
    (tmp_path / "inner").mkdir()
    name = f"../../{tmp_path}/inner/notes.txt"
    assert ana.upload(kind, name, "gasket", label="part").status_code == 200
    assert {path.name for path in tmp_path.rglob("*")} <= {"inner", "reviews.sqlite", "reviews.kb"}


def test_a_task_that_the_service_stopped_for_is_told_of_until_another_starts(ana):
    ana.add(STORY)
    ana.project.tasks.start("Training", lambda task: task.stopping.wait(60))
    ana.project.tasks.close()
    ben = Reviewer(Project(None, {}, ana.project.reviews.path))
    assert ben.ask("GET", "/overview")["overview"]["cut_short"] == "Training"
    ben.ask("POST", "/read")
    ben.finished()
    assert Project(None, {}, ana.project.reviews.path).tasks.cut_short is None


def test_uploads_have_limits_and_their_faults_name_the_file(ana, monkeypatch):
    monkeypatch.setattr(guard, "MOST_UPLOADED", 1 << 20)
    monkeypatch.setattr(uploads, "MOST_DOCUMENTS", 2)
    assert ana.upload("documents", "a.txt", b"a " * (1 << 20)).status_code == 413
    assert (
        "Split it" in ana.upload("documents", "a.csv.gz", gzip.compress(b"text\na\nb\nc\n")).json()["detail"]
    )
    assert (
        ana.upload("documents", "b.jsonl", '{"text": "a"}\n{').json()["detail"].startswith("b.jsonl, line 2")
    )
    assert ana.ask("GET", "/documents")["numbers"] == []


def test_reviews_of_version_1_open_whole(tmp_path):
    guess = Document(
        "Ines left.", entities=[Entity(0, 4, "PER", score=0.5, links=(Link("P1", "Ines", 0.5),))]
    )
    path, states = tmp_path / "reviews.sqlite", ["reviewed", "reviewed", "skipped", None]
    write_version_1(path, zip([STORY, guess, marked("[Ben|PER]"), marked("[Omar|PER]")], states, strict=True))
    stored = path.read_bytes()
    before = list(map(to_record, spanlore.read(path)))
    assert path.read_bytes() == stored
    assert before[0] == to_record(STORY)
    assert "links" not in before[1]["entities"][0]
    ana = Reviewer(Project(None, {}, path))
    assert list(map(to_record, spanlore.read(path))) == before
    assert [
        (sentence["state"], len(sentence["entities"])) for n in (3, 4) for sentence in ana.sentences(n)
    ] == [
        ("skipped", 1),
        ("open", 1),
    ]


def test_reviews_of_version_2_open_whole(ana):
    ana.upload("documents", "a.txt", "José left. He came back.")
    ana.add(STORY)
    ana.check(1, [1])
    ana.check(2)
    path, gold, shown = ana.project.reviews.path, ana.gold(), ana.sentences(2)
    with closing(sqlite3.connect(path)) as db:
        db.executescript("""
            DROP INDEX documents_by_file; DROP INDEX edits_by_tab; DROP TRIGGER removed;
            DROP TABLE renames; DROP TABLE unfinished;
            ALTER TABLE documents DROP COLUMN file; ALTER TABLE edits DROP COLUMN tab;
            ALTER TABLE models DROP COLUMN layer;
            UPDATE sentences SET content = json_remove(content, '$.records'), scope = json_remove(scope, '$.records');
            CREATE INDEX edits_by_reviewer ON edits (reviewer, standing);
            UPDATE sentences SET folded = 'josé left.' WHERE id = 1; PRAGMA user_version = 2""")
    stored = path.read_bytes()
    assert (spanlore.read(path), path.read_bytes()) == (gold, stored)
    ben = Reviewer(Project(None, {}, path), "Ben")
    assert (ben.gold(), ben.sentences(2), ben.ask("GET", "/documents", words="jose")["numbers"]) == (
        gold,
        shown,
        [1],
    )
    assert (
        "changed: 1"
        in ben.upload("documents", "a.txt", "Ada left. He came back.", sure=True).json()["said"][0]
    )
    assert ben.gold() == gold


def test_newer_and_damaged_reviews_are_refused(ana):
    ana.add(STORY)
    path = ana.project.reviews.path
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(SpanloreError, match="Upgrade spanlore"):
        spanlore.read(path)
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(SpanloreError, match="is damaged"):
        spanlore.read(path)


@pytest.mark.parametrize("seed", range(4))
def test_after_any_edits_undos_and_kills_the_export_is_what_was_checked(tmp_path, monkeypatch, seed):
    """Each sentence is expected to hold the last of its edits that stands."""
    rng, names = random.Random(seed), ("Ana", "Ben")
    texts = [f"Sentence{number} stands there." for number in range(6)]
    standing = {at: [("", "open", None)] for at in range(6)}
    done, undone, sent = {name: [] for name in names}, {name: [] for name in names}, []

    def started(folder):
        project = Project(None, {}, folder / "reviews.sqlite")
        return {name: Reviewer(project, name) for name in names}

    def killed_while(sending, folder):
        """The files as they are in the middle of an edit are what a kill leaves."""
        source = people["Ana"].project.reviews.path.parent
        with monkeypatch.context() as patch:
            patch.setattr(edits, "add_labels_in", lambda *_: shutil.copytree(source, folder))
            sending()
        return started(folder)

    (tmp_path / "0").mkdir()
    people = started(tmp_path / "0")
    people["Ana"].add(Document(" ".join(texts[:4])), Document(" ".join(texts[4:])))
    for turn in range(1, 70):
        name, action = (
            rng.choice(names),
            rng.choice(["edit"] * 4 + ["undo"] * 3 + ["redo", "redo", "again", "kill"]),
        )
        person = people[name]
        shown = [*person.sentences(1), *person.sentences(2)]
        if action in ("edit", "kill"):
            token, state, label = (
                f"{turn:016x}",
                rng.choice(["checked", "checked", "open", "skipped"]),
                f"L{turn}",
            )
            places = rng.sample(range(6), rng.randint(1, 2))
            entities = {
                at: [{"start": shown[at]["start"], "end": shown[at]["start"] + 9, "label": label}]
                for at in places
            }
            changed = [shown[at] | {"state": state, "entities": entities[at]} for at in places]
            if action == "kill":
                people = killed_while(partial(person.send, *changed), tmp_path / str(turn))
            else:
                assert person.send(*changed, token=token).status_code == 200
                sent.append((changed, token))
                done[name].append([(at, standing[at][-1], (token, state, label)) for at in places])
                undone[name].clear()
                for at in places:
                    standing[at].append((token, state, label))
        elif action == "again" and sent:
            changed, token = rng.choice(sent)
            assert person.send(*changed, token=token).status_code == 200
        elif action != "again":
            source, target = (done[name], undone[name]) if action == "undo" else (undone[name], done[name])
            assert person.client.post(f"/steps/{action}").status_code == (200 if source else 400)
            edit = source.pop() if source else []
            movable = [
                change for change in edit if standing[change[0]][-1] == change[2 if action == "undo" else 1]
            ]
            for at, _, after in movable:
                standing[at] = standing[at][:-1] if action == "undo" else [*standing[at], after]
            target += [edit] * bool(movable)
        gold = people[name].gold()
        expected = [at for at in range(6) if standing[at][-1][1] == "checked"]
        assert " ".join(document.text for document in gold) == " ".join(texts[at] for at in expected)
        assert [entity for document in gold for entity in named(document)] == [
            (texts[at][:9], standing[at][-1][2]) for at in expected
        ]
