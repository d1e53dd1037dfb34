"""Which term an entity is shown with: its link, or else a guess that is called one."""

from spanlore.core.annotations import Entity, Field, Link

LEAST_LINK_SCORE = 0.9  # below it, a term is a guess even if a file lists it under `links`


def best_link(item: Entity | Field) -> Link | None:
    return next((link for link in item.links or () if is_certain(link)), None)


def best_candidate(entity: Entity) -> Link | None:
    """Of an entity that has no link."""
    return None if best_link(entity) else next(iter((*(entity.links or ()), *entity.candidates)), None)


def is_certain(link: Link) -> bool:
    return link.score is None or link.score >= LEAST_LINK_SCORE
