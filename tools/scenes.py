# SPDX-License-Identifier: LGPL-2.1-or-later
"""Draws the inputs of the manual's launch lines."""

from collections.abc import Callable

import room
from PIL import Image, ImageDraw, ImageFont

# Pillow draws hard edges, so scenes are drawn this much larger and reduced.
OVERSAMPLING = 4


def font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype("DejaVuSans-Bold.ttf", size)


def at(*numbers: float) -> list[float]:
    return [n * OVERSAMPLING for n in numbers]


def draw_house(draw: ImageDraw.ImageDraw) -> None:
    draw.rectangle(at(150, 270, 390, 440), "#f6ead2")
    draw.rectangle(at(325, 170, 355, 250), "#7a4a35")
    draw.polygon(at(120, 270, 270, 160, 420, 270), "#c8452f")
    draw.rectangle(at(185, 335, 240, 440), "#2f5d8a")
    for x in (280, 322):
        for y in (310, 352):
            draw.rectangle(at(x, y, x + 36, y + 36), "#5aa0d0")


def draw_sign(draw: ImageDraw.ImageDraw) -> None:
    for x in (560, 780):
        draw.rectangle(at(x, 340, x + 12, 440), "#7a4a35")
    draw.rectangle(at(520, 265, 830, 355), "white", "#22303c", 4 * OVERSAMPLING)
    draw.text(at(675, 310), "texture", "#22303c", font(60 * OVERSAMPLING), "mm")


def landscape() -> Image.Image:
    """960x540. A round sun, text and no symmetry show what a map has done."""
    image = Image.new("RGB", (960 * OVERSAMPLING, 540 * OVERSAMPLING), "#a9d8f5")
    draw = ImageDraw.Draw(image)

    draw.ellipse(at(720, 60, 840, 180), "#ffc933")
    draw.polygon(at(330, 420, 560, 130, 760, 420), "#7f93ad")
    draw.polygon(at(512, 190, 560, 130, 601, 190, 560, 175), "white")
    draw.rectangle(at(0, 400, 960, 540), "#5da552")
    for column in range(32):
        for row in range(column % 2, 2, 2):
            x, y = 30 * column, 480 + 30 * row
            draw.rectangle(at(x, y, x + 30, y + 30), "#2f6b34")
    draw_house(draw)
    draw_sign(draw)
    return image.reduce(OVERSAMPLING)


SCENES: dict[str, Callable[[], Image.Image]] = {
    "scene.jpg": landscape,
    "wide.jpg": room.through_wide_lens,
    "ceiling.jpg": room.from_ceiling,
    "360.jpg": room.all_round,
    "floor.jpg": room.towards_floor,
    "stereo.jpg": room.stereo_pair,
    "vr180.jpg": room.vr180,
    "youtube.jpg": room.equiangular_cube,
}
