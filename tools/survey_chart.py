# SPDX-License-Identifier: LGPL-2.1-or-later
"""Draws survey.png from what `cts-bench --survey --tsv FILE` wrote.

Usage: survey_chart.py FILE
"""

import csv
import math
import sys
from pathlib import Path

from chart import (
    BOTTOM,
    GRID,
    HEIGHT,
    IMAGES,
    INK,
    LEFT,
    OURS,
    PEERS,
    RIGHT,
    TOP,
    WIDTH,
    Canvas,
)
from PIL import Image

LINES = (1, 2, 5, 10, 20, 50, 100, 200, 500)
LEAST = 0.4
RADIUS = 2.5


def y_of(floors: float) -> float:
    share = math.log(max(floors, LEAST) / LEAST) / math.log(LINES[-1] / LEAST)
    return BOTTOM - share * (BOTTOM - TOP)


def draw_kind(
    canvas: Canvas, jobs: list[dict[str, str]], left: float, step: float
) -> None:
    jobs.sort(key=lambda job: float(job["ours"]) / float(job["floor"]))
    for index, job in enumerate(jobs):
        for column, colour in (("peer", PEERS), ("ours", OURS)):
            if job[column]:
                floors = float(job[column]) / float(job["floor"])
                canvas.dot(left + index * step, y_of(floors), colour, RADIUS)


def draw(jobs: list[dict[str, str]]) -> Image.Image:
    canvas = Canvas()
    for floors in LINES:
        canvas.line((LEFT, y_of(floors), RIGHT, y_of(floors)), GRID)
        canvas.text(LEFT - 8, y_of(floors), str(floors), INK, "rm")
    canvas.text(LEFT, 20, "Time over the floor, for each job of the survey", INK, "lm")
    canvas.text(LEFT, 42, "cudatexscale", OURS, "lm")
    canvas.text(LEFT + 110, 42, "cudaconvertscale, where it has the job", PEERS, "lm")

    kinds: dict[str, list[dict[str, str]]] = {}
    for job in jobs:
        kinds.setdefault(job["job"].partition(":")[0], []).append(job)
    gap = 40
    step = (RIGHT - LEFT - gap * len(kinds)) / len(jobs)
    left = LEFT + gap / 2
    for kind, members in kinds.items():
        draw_kind(canvas, members, left, step)
        middle = left + step * (len(members) - 1) / 2
        canvas.text(middle, BOTTOM + 16, kind, INK, "mm")
        left += step * len(members) + gap
    return canvas.image.resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        with Path(sys.argv[1]).open(encoding="utf-8", newline="") as file:
            jobs = list(csv.DictReader(file, delimiter="\t"))
        draw(jobs).quantize(64).save(IMAGES / "survey.png", optimize=True)
    except OSError as error:
        sys.exit(f"chart: {error}")
    except (KeyError, TypeError, ValueError, ZeroDivisionError) as error:
        sys.exit(f"chart: {sys.argv[1]} does not hold a survey: {error!r}")


if __name__ == "__main__":
    main()
