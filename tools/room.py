# SPDX-License-Identifier: LGPL-2.1-or-later
"""Draws one room through wide lenses, a ceiling fisheye and 360 cameras.

Rays have x to the right, y down and z forward. Lengths are in metres, from the
middle of the room.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Array = NDArray[Any]

HALF_SIZE = np.array([3.0, 1.5, 3.0])
TEXELS_PER_METRE = 160
OVERSAMPLING = 3
# Clockwise from the one ahead: a name and a colour.
WALLS = [
    ("north", "#a9d8f5"),
    ("east", "#ffdf80"),
    ("south", "#f2b3a3"),
    ("west", "#b4dba9"),
]


def wall(name: str, colour: str) -> Array:
    image = Image.new("RGB", (6 * TEXELS_PER_METRE, 3 * TEXELS_PER_METRE), colour)
    draw = ImageDraw.Draw(image)
    font = ImageFont.truetype("DejaVuSans-Bold.ttf", 100)

    draw.rectangle((0, 0, *image.size), outline="#22303c", width=8)
    draw.rectangle((90, 150, 230, 480), "#7a4a35")
    draw.rectangle((300, 150, 700, 310), "white", "#22303c", 8)
    draw.text((500, 230), name, "#22303c", font, "mm")
    draw.ellipse((770, 170, 890, 290), "#c8452f")
    return np.asarray(image)


def trace(eye: Array, rays: Array) -> Array:
    """The colour that each ray meets."""
    with np.errstate(divide="ignore"):
        distances = (np.copysign(HALF_SIZE, rays) - eye) / rays
    axis = distances.argmin(axis=2)
    x, y, z = np.moveaxis(eye + rays * distances.min(axis=2, keepdims=True), 2, 0)

    dark = (np.floor(x) + np.floor(z)) % 2 == 0
    colours = np.where(dark[..., None], (127, 147, 173), (222, 228, 235))
    colours[y < 0] = (246, 240, 226)
    for side, (normal, ahead, along) in enumerate(
        [(2, z, x), (0, x, -z), (2, -z, -x), (0, -x, z)]
    ):
        hit = (axis == normal) & (ahead > 0)
        texture = wall(*WALLS[side])
        rows = (y[hit] + HALF_SIZE[1]) * TEXELS_PER_METRE
        columns = (along[hit] + HALF_SIZE[0]) * TEXELS_PER_METRE
        colours[hit] = texture[
            rows.astype(int).clip(0, texture.shape[0] - 1),
            columns.astype(int).clip(0, texture.shape[1] - 1),
        ]
    return colours


def render(
    width: int, height: int, camera: Callable[[Array, Array], Array]
) -> Image.Image:
    """The camera turns pixel positions, from the centre, into colours."""
    x, y = np.meshgrid(
        *(
            (np.arange(n * OVERSAMPLING) + 0.5) / OVERSAMPLING - n / 2
            for n in (width, height)
        )
    )
    return Image.fromarray(camera(x, y).astype(np.uint8)).reduce(OVERSAMPLING)


def lens_rays(x: Array, y: Array, focal: float) -> Array:
    """For the distortion that the manual's calibrations give."""
    seen = np.hypot(x, y) / focal
    radii = np.linspace(0, 2, 1000)
    radius = np.interp(seen, radii * (1 - 0.3 * radii**2 + 0.07 * radii**4), radii)
    scale = radius / seen / focal
    return np.dstack([x * scale, y * scale, np.ones_like(x)])


def turn(rays: Array, axes: tuple[int, int], degrees: float) -> Array:
    """Turns the first axis towards the second."""
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix = np.eye(3)
    matrix[np.ix_(axes, axes)] = [[cosine, sine], [-sine, cosine]]
    return rays @ matrix


def side_by_side(left: Image.Image, right: Image.Image) -> Image.Image:
    return Image.fromarray(np.hstack([np.asarray(left), np.asarray(right)]))


def through_wide_lens() -> Image.Image:
    """640x360."""
    eye = np.array([0, 0, -1.1])
    return render(640, 360, lambda x, y: trace(eye, lens_rays(x, y, 380)))


def towards_floor() -> Image.Image:
    """The same lens, 1.8 above the floor and tipped 25 degrees down."""
    eye = np.array([0, -0.3, -2.8])
    return render(
        640, 360, lambda x, y: trace(eye, turn(lens_rays(x, y, 380), (2, 1), 25))
    )


def stereo_pair() -> Image.Image:
    """Twice 432x244. The right camera is rolled by 4 degrees."""

    def view(across: float, roll: float) -> Image.Image:
        eye = np.array([across, 0, -1.1])
        return render(
            432, 244, lambda x, y: trace(eye, turn(lens_rays(x, y, 257), (0, 1), roll))
        )

    return side_by_side(view(-0.15, 0), view(0.15, 4))


def from_ceiling() -> Image.Image:
    """540x540: 180 degrees, looking down, with north at the top."""

    def camera(x: Array, y: Array) -> Array:
        radius = np.hypot(x, y)
        angle = radius / 270 * np.pi / 2
        scale = np.sin(angle) / radius
        rays = np.dstack([x * scale, np.cos(angle), -y * scale])
        return trace(np.array([0, -1.4, 0]), rays) * (radius < 270)[..., None]

    return render(540, 540, camera)


def equirectangular(width: int, across: float) -> Image.Image:
    """480 pixels to half a turn."""

    def camera(x: Array, y: Array) -> Array:
        yaw, dip = x / 480 * np.pi, y / 480 * np.pi
        level = np.cos(dip)
        rays = np.dstack([level * np.sin(yaw), np.sin(dip), level * np.cos(yaw)])
        return trace(np.array([across, 0, 0]), rays)

    return render(width, 480, camera)


def all_round() -> Image.Image:
    return equirectangular(960, 0)


def vr180() -> Image.Image:
    return side_by_side(equirectangular(480, -0.1), equirectangular(480, 0.1))


def equiangular_cube() -> Image.Image:
    """768x432, as YouTube lays it out: two strips, each with a margin of 2."""

    def camera(x: Array, y: Array) -> Array:
        along = x / 764 * 3
        face = np.round(along).clip(-1, 1)
        angle = along * np.pi / 2
        depth = np.cos((along - face) * np.pi / 2)
        aside = np.tan((np.abs(y) - 108) * np.sign(y) / 212 * np.pi / 2) * depth
        upper = np.dstack([np.sin(angle), aside, np.cos(angle)])
        lower = np.dstack([-aside, -np.sin(angle), -np.cos(angle)])
        return trace(np.zeros(3), np.where((y < 0)[..., None], upper, lower))

    return render(768, 432, camera)
