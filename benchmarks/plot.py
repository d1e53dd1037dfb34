"""Draws the pictures of docs/benchmarks.md from the recorded results: `python -m benchmarks.plot`"""

import json
import math
from collections import defaultdict
from html import escape
from pathlib import Path

RESULTS, DOCS = Path(__file__).parent / "results", Path(__file__).parents[1] / "docs"
SCORE, SPEED = "f1 without misc", "words a second"
WIDTH, HEIGHT = 640, 340
LEFT, RIGHT, TOP, BOTTOM = 50, 620, 20, 295
OURS, THEIRS, GRID = "#0b63c5", "#555", "#ddd"


class Axes:
    """F1 upwards, and an amount across, on a logarithmic scale with so much room on either side."""

    def __init__(self, amounts, scores, room=(0.2, 0.2)):
        self.least, self.most = math.log10(min(amounts)) - room[0], math.log10(max(amounts)) + room[1]
        self.lowest, self.highest = (
            5 * math.floor(20 * min(scores) - 0.2),
            5 * math.ceil(20 * max(scores) + 0.2),
        )

    def x(self, amount):
        return round(LEFT + (RIGHT - LEFT) * (math.log10(amount) - self.least) / (self.most - self.least))

    def y(self, score):
        return round(BOTTOM - (BOTTOM - TOP) * (100 * score - self.lowest) / (self.highest - self.lowest))

    def picture(self, title, across, upwards, ticks, marks):
        size = f'width="{WIDTH}" height="{HEIGHT}"'
        yield f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
        yield f'<title>{title}</title><rect width="100%" height="100%" fill="white"/>'
        for score in range(self.lowest, self.highest + 1, 5):
            y = self.y(score / 100)
            yield f'<path d="M{LEFT} {y}H{RIGHT}" stroke="{GRID}"/>' + text(
                LEFT - 6, y + 4, str(score), "end"
            )
        for amount in ticks:
            if LEFT <= (x := self.x(amount)) <= RIGHT:
                yield f'<path d="M{x} {TOP}V{BOTTOM}" stroke="{GRID}"/>' + text(x, BOTTOM + 16, f"{amount:,}")
        yield text((LEFT + RIGHT) / 2, HEIGHT - 8, across)
        yield f'<g transform="rotate(-90)">{text(-(TOP + BOTTOM) / 2, 16, upwards)}</g>'
        yield from marks
        yield "</svg>"


def text(x, y, words, anchor="middle", colour=THEIRS):
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'


def dot(x, y, colour):
    return f'<circle cx="{x}" cy="{y}" r="5" fill="{colour}"/>'


def colour_of(name):
    return OURS if name.startswith("spanlore") else THEIRS


def speed_against_f1(results):
    """A contender without a score is a dashed line at its speed."""
    rows = results["speed"]
    axes = Axes([row[SPEED] for row in rows.values()], [row[SCORE] for row in rows.values() if SCORE in row])
    marks = []
    for name, row in rows.items():
        x, colour = axes.x(row[SPEED]), colour_of(name)
        if SCORE in row:
            y = axes.y(row[SCORE])
            name_y = y - 10 if colour == OURS else y + 19  # so that neighbours' names do not meet
            name_x, anchor = (min(x + 8, RIGHT), "end") if x > RIGHT - 80 else (x, "middle")
            marks += [dot(x, y, colour), text(name_x, name_y, name, anchor, colour)]
        else:
            marks.append(f'<path d="M{x} {TOP}V{BOTTOM}" stroke="{colour}" stroke-dasharray="4"/>')
            marks.append(text(x + 6, BOTTOM - 8, f"{name}: speed only", "start"))
    ticks = (step * 10**power for power in range(7) for step in (1, 3))
    return axes.picture("Speed against F1", SPEED, "F1 on people, organisations and places", ticks, marks)


def learning_curve(results):
    sizes, curves = sorted(map(int, results)), defaultdict(dict)
    for size in sizes:
        for name, row in results[str(size)].items():
            curves[name][size] = row["f1"]
    axes = Axes(sizes, [score for curve in curves.values() for score in curve.values()], room=(0.05, 0.35))
    marks, name_y = [], 0
    for name, curve in sorted(curves.items(), key=lambda named: -named[1][sizes[-1]]):
        points, colour = [(axes.x(size), axes.y(score)) for size, score in curve.items()], colour_of(name)
        dashes = ' stroke-dasharray="4"' if name.startswith("en_core") else ""
        line = " ".join(f"{x},{y}" for x, y in points)
        marks.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"{dashes}/>')
        name_y = max(name_y + 14, points[-1][1])  # so that neighbours' names do not meet
        marks += [
            *(dot(*point, colour) for point in points),
            text(points[-1][0] + 10, name_y, name, "start", colour),
        ]
    return axes.picture(
        "F1 against the number of labelled sentences", "labelled sentences", "F1", sizes, marks
    )


PICTURES = {"speed-peers": speed_against_f1, "learning-curve": learning_curve}


def picture(job):
    records = json.loads((RESULTS / f"{job}.json").read_text())
    return "\n".join(PICTURES[job]({r["arm"]: r["result"] for r in records if r["seed"] == 0})) + "\n"


if __name__ == "__main__":
    for job in PICTURES:
        (DOCS / f"{job}.svg").write_text(picture(job))
