"""Draws speed against F1 from the result of `speed-peers`: `python -m benchmarks.plot > docs/speed-peers.svg`"""

import json
import math
import sys
from html import escape
from pathlib import Path

RESULT = Path(__file__).parent / "results/speed-peers.json"
SCORE, SPEED = "f1 without misc", "words a second"
WIDTH, HEIGHT = 640, 340
LEFT, RIGHT, TOP, BOTTOM = 50, 620, 20, 295
OURS, THEIRS, GRID = "#0b63c5", "#555", "#ddd"


def text(x, y, words, anchor="middle", colour=THEIRS):
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'


def drawn(result):
    """A contender without a score is a dashed line at its speed."""
    speeds = [math.log10(row[SPEED]) for row in result.values()]
    scores = [100 * row[SCORE] for row in result.values() if SCORE in row]
    slowest, fastest = min(speeds) - 0.2, max(speeds) + 0.2
    lowest, highest = 5 * math.floor(min(scores) / 5 - 0.2), 5 * math.ceil(max(scores) / 5 + 0.2)

    def x_of(speed):
        return LEFT + (RIGHT - LEFT) * (math.log10(speed) - slowest) / (fastest - slowest)

    def y_of(score):
        return BOTTOM - (BOTTOM - TOP) * (score - lowest) / (highest - lowest)

    size = f'width="{WIDTH}" height="{HEIGHT}"'
    yield f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    yield '<title>Speed against F1</title><rect width="100%" height="100%" fill="white"/>'
    for score in range(lowest, highest + 1, 5):
        yield f'<path d="M{LEFT} {y_of(score):.0f}H{RIGHT}" stroke="{GRID}"/>'
        yield text(LEFT - 6, y_of(score) + 4, str(score), "end")
    for speed in (step * 10**power for power in range(7) for step in (1, 3)):
        if LEFT <= (x := x_of(speed)) <= RIGHT:
            yield f'<path d="M{x:.0f} {TOP}V{BOTTOM}" stroke="{GRID}"/>' + text(x, BOTTOM + 16, f"{speed:,}")
    yield text((LEFT + RIGHT) / 2, HEIGHT - 8, "words a second")
    yield f'<g transform="rotate(-90)">{text(-(TOP + BOTTOM) / 2, 16, "F1 on people, organisations and places")}</g>'
    for name, row in result.items():
        x, colour = x_of(row[SPEED]), OURS if name.startswith("spanlore") else THEIRS
        if SCORE in row:
            y = y_of(100 * row[SCORE])
            yield f'<circle cx="{x:.0f}" cy="{y:.0f}" r="5" fill="{colour}"/>'
            label_y = y - 10 if colour == OURS else y + 19  # so that neighbours' names do not meet
            yield (
                text(min(x + 8, RIGHT), label_y, name, "end", colour)
                if x > RIGHT - 80
                else text(x, label_y, name, colour=colour)
            )
        else:
            yield f'<path d="M{x:.0f} {TOP}V{BOTTOM}" stroke="{colour}" stroke-dasharray="4"/>'
            yield text(x + 6, BOTTOM - 8, f"{name}: speed only", "start")
    yield "</svg>"


def picture(path=RESULT):
    *_, record = (record for record in json.loads(Path(path).read_text()) if record["arm"] == "speed")
    return "\n".join(drawn(record["result"]))


if __name__ == "__main__":
    print(picture(*sys.argv[1:]))
