import spanlore
from spanlore import Document


def write(data):
    texts = (
        f"{who} moved to Ostby. She left in week {week}." for week, who in enumerate(("Ben", "Ines", "Ada"))
    )
    spanlore.write(map(Document, texts), data / "corpora/acl-abstracts.jsonl.xz")
