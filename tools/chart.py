# SPDX-License-Identifier: LGPL-2.1-or-later
"""Draws aliasing.png and zone-plate.png from what `cts-bench --aliasing` wrote.

Usage: chart.py DIR [OUTPUT_DIR]. The output goes to docs/images/ by default.
"""

import csv
import io
import math
import sys
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
WIDTH, HEIGHT = 800, 450
LEFT, TOP, RIGHT, BOTTOM = 60, 60, 780, 395
OVERSAMPLING = 3
OURS, PEERS, INK, GRID = "#0b63b6", "#c8500a", "#22303c", "#e2e6ea"
DOT = 5
MAX_PLATE_BYTES = 150_000
GAP, CAPTION_HEIGHT = 8, 28

Box = tuple[float, float, float, float]


class Row(NamedTuple):
    name: str
    label: str
    microseconds: float
    db: float  # minus infinity where no aliasing is left

    @property
    def colour(self) -> str:
        return OURS if self.name.startswith("ours-") else PEERS


def font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype("DejaVuSans.ttf", size)


class Canvas:
    """Draws large, since Pillow does not smooth lines or discs."""

    def __init__(self) -> None:
        size = (WIDTH * OVERSAMPLING, HEIGHT * OVERSAMPLING)
        self.image = Image.new("RGB", size, "white")
        self.draw = ImageDraw.Draw(self.image)
        self.font = font(13 * OVERSAMPLING)

    def line(self, ends: Box, colour: str) -> None:
        self.draw.line([v * OVERSAMPLING for v in ends], colour, OVERSAMPLING)

    def dot(self, x: float, y: float, colour: str, radius: float = DOT) -> None:
        self.draw.ellipse([v * OVERSAMPLING for v in around(x, y, radius)], colour)

    def text(self, x: float, y: float, text: str, colour: str, anchor: str) -> None:
        at = (x * OVERSAMPLING, y * OVERSAMPLING)
        self.draw.text(at, text, colour, self.font, anchor)

    def width_of(self, text: str) -> float:
        return self.font.getlength(text) / OVERSAMPLING


def around(x: float, y: float, radius: float = DOT) -> Box:
    return (x - radius, y - radius, x + radius, y + radius)


def overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def place_label(x: float, y: float, width: float, taken: list[Box]) -> Box:
    """Finds the nearest free place to the right or left of a point."""
    for rise in sorted(range(-200, 201, 4), key=abs):
        for left in (x + 2 * DOT, x - 2 * DOT - width):
            box = (left, y - rise - 9, left + width, y - rise + 9)
            inside = LEFT < left < RIGHT - width and TOP < y - rise < BOTTOM - 9
            if inside and not any(overlap(box, other) for other in taken):
                return box
    sys.exit("chart: there is no room for a label")


def draw_axes(canvas: Canvas, rows: list[Row]) -> list[tuple[float, float]]:
    """Returns where each row falls."""
    first = math.log10(min(row.microseconds for row in rows) / 2)
    last = math.log10(max(row.microseconds for row in rows) * 2)
    levels = [0, *(row.db for row in rows if math.isfinite(row.db))]
    high = 10 * math.ceil((max(levels) + 3) / 10)
    low = 10 * math.floor((min(levels) - 3) / 10)
    has_none = any(math.isinf(row.db) for row in rows)
    if has_none:
        low -= 10

    def x_of(microseconds: float) -> float:
        share = (math.log10(microseconds) - first) / (last - first)
        return LEFT + share * (RIGHT - LEFT)

    def y_of(db: float) -> float:
        return TOP + (high - max(db, low)) / (high - low) * (BOTTOM - TOP)

    for db in range(low, high + 1, 10):
        canvas.line((LEFT, y_of(db), RIGHT, y_of(db)), GRID)
        name = "none" if has_none and db == low else str(db)
        canvas.text(LEFT - 8, y_of(db), name, INK, "rm")
    for tick in (step * 10**power for power in range(7) for step in (1, 2, 5)):
        if LEFT <= (x := x_of(tick)) <= RIGHT:
            canvas.line((x, TOP, x, BOTTOM), GRID)
            canvas.text(x, BOTTOM + 10, f"{tick:,}", INK, "mt")
    title = "Aliasing left in dB, 4K to 640x360 (lower is cleaner)"
    canvas.text(LEFT, 32, title, INK, "lm")
    title = "Microseconds a frame (log scale)"
    canvas.text((LEFT + RIGHT) / 2, HEIGHT - 16, title, INK, "mm")
    return [(x_of(row.microseconds), y_of(row.db)) for row in rows]


def draw_chart(rows: list[Row]) -> Image.Image:
    canvas = Canvas()
    points = draw_axes(canvas, rows)
    for left, name, colour in ((590, "cudatexscale", OURS), (720, "peers", PEERS)):
        canvas.dot(left, 32, colour)
        canvas.text(left + 2 * DOT, 32, name, colour, "lm")

    taken = [around(x, y) for x, y in points]
    for row, (x, y) in zip(rows, points, strict=True):
        box = place_label(x, y, canvas.width_of(row.label), taken)
        taken.append(box)
        middle = (box[1] + box[3]) / 2
        if abs(middle - y) > DOT:
            end = box[0] - 2 if box[0] > x else box[2] + 2
            canvas.line((x, y, end, middle), row.colour)
        canvas.dot(x, y, row.colour)
        canvas.text(box[0], middle, row.label, row.colour, "lm")
    return canvas.image.reduce(OVERSAMPLING)


def draw_plates(plates: dict[str, Image.Image], width: int) -> Image.Image:
    """Crops each plate about its centre, since scaling would add aliasing."""
    height = max(plate.height for plate in plates.values()) + CAPTION_HEIGHT
    sheet = Image.new("L", (len(plates) * (width + GAP) - GAP, height), "white")
    for i, (caption, plate) in enumerate(plates.items()):
        x = i * (width + GAP)
        left = (plate.width - width) // 2
        part = plate.crop((left, 0, left + width, plate.height))
        sheet.paste(part, (x, CAPTION_HEIGHT))
        ImageDraw.Draw(sheet).text((x + 2, 4), caption, "black", font(16))
    return sheet


def encode_plates(folder: Path) -> bytes:
    """Two plates of 440 pixels fit a page; narrower ones if the file is large."""
    plates: dict[str, Image.Image] = {
        "cudaconvertscale": Image.open(folder / "cudaconvertscale.pgm"),
        "cudatexscale, default settings": Image.open(folder / "ours-lanczos.pgm"),
    }
    for width in range(440, 279, -20):
        file = io.BytesIO()
        draw_plates(plates, width).save(file, "PNG", optimize=True)
        if file.tell() < MAX_PLATE_BYTES:
            return file.getvalue()
    sys.exit(f"chart: the plates do not fit in {MAX_PLATE_BYTES} bytes")


def read_rows(path: Path) -> list[Row]:
    with path.open(newline="") as file:
        rows = [
            Row(row["name"], row["label"], float(row["microseconds"]), float(row["dB"]))
            for row in csv.DictReader(file)
        ]
    if not rows:
        sys.exit(f"chart: {path} has no results")
    return rows


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    output = Path(sys.argv[2]) if len(sys.argv) == 3 else IMAGES
    try:
        chart = draw_chart(read_rows(folder / "aliasing.csv"))
        plates = encode_plates(folder)
        chart.save(output / "aliasing.png", optimize=True)
        (output / "zone-plate.png").write_bytes(plates)
    except OSError as error:
        sys.exit(f"chart: {error}")
    except (KeyError, TypeError, ValueError) as error:
        sys.exit(f"chart: {folder} does not hold the benchmark's results: {error!r}")


if __name__ == "__main__":
    main()
