"""brat's events, such as `E1 Binding:T3 Theme:T1 Theme2:T2`."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from spanlore.core.errors import Notices
from spanlore.formats.labelled.standoff import Event, Standoff

EVENT = re.compile(r"(E\S*)((?:\s+\S+:[^\s:]+)+)\s*")


def add_events(
    standoff: Standoff, lines: Sequence[tuple[re.Match[str], str]], lost: Collection[str], notices: Notices
) -> None:
    """`lines` come with their places, and `lost` has the ids of all that is no span here."""
    parsed = [(line[1], [part.rsplit(":", 1) for part in line[2].split()], where) for line, where in lines]
    names = {name for _, (_, *arguments), _ in parsed for name, _ in arguments}
    for key, ((label, trigger), *arguments), where in parsed:
        if trigger in lost:
            standoff.partial_records = True
            notices.add("event-lost", "Events left out with their trigger", f"{where}: {key}")
            continue
        event = Event(label, trigger, [], set(), standoff.attributes[trigger] | standoff.attributes[key])
        for name, argument in arguments:
            if argument in lost:
                event.incomplete_roles.add(_role(name, names))
                message = "Events' arguments left out, as they are events or spans with gaps"
                notices.add("argument-lost", message, f"{where}: {name}:{argument}")
            else:
                event.arguments.append((_role(name, names), argument))
        standoff.events.append(event)
    _unlabel_triggers(standoff)


def numbered(roles: Iterable[str]) -> Iterable[str]:
    """As brat tells a repeated role apart: Theme, Theme2."""
    seen = Counter[str]()
    for role in roles:
        seen[role] += 1
        yield f"{role}{seen[role]}" if seen[role] > 1 else role


def _role(name: str, names: Collection[str]) -> str:
    """Theme2 is a second Theme, but Arg2 and CO2 are roles of their own."""
    stems = (name[:at] for at in range(len(name.rstrip("0123456789")), len(name)))
    return next((stem for stem in stems if stem in names), name)


def _unlabel_triggers(standoff: Standoff) -> None:
    """A trigger's type is its event's. It is an entity too only where a relation or a cluster needs one."""
    needed = {end for relation in standoff.relations for end in relation[:2]}.union(*standoff.clusters)
    for event in standoff.events:
        if event.trigger in standoff.spans and event.trigger not in needed:
            standoff.spans[event.trigger][1].clear()
