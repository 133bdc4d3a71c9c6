# SPDX-License-Identifier: LGPL-2.1-or-later
"""Views of 360 and fisheye video land where those of FFmpeg's v360 do."""

import math
from dataclasses import dataclass
from functools import cache, partial

import ffmpeg
import numpy as np
import ramps
import rig
import tap

MOST_PIXELS = 0.5
VIEW_SIZE = (96, 48)
# From an edge, where ramps break off and each program has its own rule.
MARGIN_PIXELS = 3
# Our rim fades over its last output pixel, which is up to 8 of the source's here.
RIM_PIXELS = 10
# v360's weights sum to a little over 1, so white would overflow.
GREY = 32768


@dataclass(frozen=True)
class Source:
    projection: str
    size: rig.Size
    fov: float

    @property
    def is_cube(self) -> bool:
        return self.projection in ("cubemap", "eac")

    @property
    def v360(self) -> str:
        if self.is_cube:
            return f"input={self.projection.replace('cubemap', 'c3x2')}"
        name = self.projection.replace("dual-", "d")
        height = 180 if self.projection == "equirect" else self.fov
        return f"input={name}:ih_fov={self.fov}:iv_fov={height}"


@dataclass(frozen=True)
class View:
    projection: str
    fov: float
    yaw: float = 0
    pitch: float = 0
    roll: float = 0

    @property
    def vertical_fov(self) -> float:
        """The one that makes pixels square."""
        shape, angle = VIEW_SIZE[1] / VIEW_SIZE[0], math.radians(self.fov)
        return math.degrees(
            {
                "flat": 2 * math.atan(shape * math.tan(angle / 2)),
                "equirect": shape * angle,
                "fisheye": shape * angle,
                "cylindrical": 2 * math.atan(shape * angle / 2),
                "stereographic": 4 * math.atan(shape * math.tan(angle / 4)),
            }[self.projection]
        )

    def angles(self, separator: str) -> str:
        return separator.join(
            f"{name}={getattr(self, name)}" for name in ("yaw", "pitch", "roll")
        )


SOURCES = {
    "equirect": Source("equirect", (512, 256), 360),
    "fisheye-180": Source("fisheye", (384, 384), 180),
    "fisheye-220": Source("fisheye", (384, 384), 220),
    "dual-180": Source("dual-fisheye", (512, 256), 180),
    "dual-195": Source("dual-fisheye", (512, 256), 195),
    "equisolid-180": Source("equisolid", (384, 384), 180),
    "equisolid-220": Source("equisolid", (384, 384), 220),
    "cubemap": Source("cubemap", (384, 256), 0),
    "cubemap-uneven": Source("cubemap", (512, 288), 0),
    "eac": Source("eac", (512, 288), 0),
}
# Each angle alone shows its sign, and all three their order.
ONE_ANGLE = {
    "ahead": View("flat", 90),
    "yaw": View("flat", 90, yaw=40),
    "pitch": View("flat", 90, pitch=35),
    "roll": View("flat", 90, roll=25),
    "behind": View("flat", 70, 170, -75, 100),
}
THREE_ANGLES = {
    "flat": View("flat", 110, -50, 25, 15),
    "equirect": View("equirect", 360, 20, -30, 40),
    "cylindrical": View("cylindrical", 240, 35, 10, -20),
    "stereographic": View("stereographic", 220, -15, -40, 70),
    "fisheye": View("fisheye", 200, 25, -20, 30),
}
SEAM_CASES = {
    "enlarged": ((1024, 512), ""),
    "bilinear": ((1024, 512), "filter-mode=linear antialias=false"),
    "reduced": ((160, 80), "filter-mode=lanczos"),
}


def interior(source: Source) -> rig.Image:
    """The source's pixels that are clear of its edges and of any overlap."""
    pixels = ramps.grid(source.size)
    if source.projection == "equirect":
        return ramps.inside(pixels, source.size, MARGIN_PIXELS)
    if source.is_cube:
        face = np.array(source.size) / (3, 2)
        to_seam = face / 2 - np.abs((pixels + 0.5) % face - face / 2)
        return np.all(to_seam > MARGIN_PIXELS + 2, axis=2)
    diameter = source.size[1]
    radius = diameter / 2
    distance = np.linalg.norm(pixels % diameter + 0.5 - radius, axis=2)
    if source.projection != "dual-fisheye":
        return distance < radius - RIM_PIXELS
    return distance < radius * (360 - source.fov) / source.fov - MARGIN_PIXELS


def v360_map(
    source: Source, size: rig.Size, options: str
) -> tuple[rig.Image, rig.Image]:
    """The map, and where it lands in the interior: three planes of one frame."""
    planes = np.stack([*ramps.frames(source.size), interior(source) * GREY])
    data = ffmpeg.run(
        f"-f rawvideo -pix_fmt gbrp16le -s {source.size[0]}x{source.size[1]} -i in.raw"
        f" -vf v360={source.v360}:{options}:w={size[0]}:h={size[1]}:interp=linear",
        {"in.raw": planes.astype("<u2").tobytes()},
        [],
    )
    x, y, share = np.frombuffer(data, "<u2").reshape(3, size[1], size[0])
    return np.dstack([x, y]) / ramps.step(source.size), share > 0.999 * GREY


@cache
def v360_grid(source: Source) -> tuple[rig.Image, rig.Image]:
    """The slope and offset, in x and y, from a true position to the one v360 reads.

    Versions differ: some put the outermost pixel centres on the frame's edges, or
    shift all by half a pixel. Its outputs have true centres, so a view in the
    source's own projection shows which.
    """
    size = (source.size[0] // 8, source.size[1] // 8)
    options = source.v360.replace("input", "output").replace(":i", ":")
    read, valid = v360_map(source, size, options)
    true = (ramps.grid(size) + 0.5) * 8 - 0.5
    if np.abs(read - true)[valid].max() > 1:
        raise tap.Failure(f"v360 does not keep its own {source.projection}")
    lines = np.array([np.polyfit(true[valid, i], read[valid, i], 1) for i in (0, 1)])
    return lines[:, 0], lines[:, 1]


def true_positions(source: Source, read: rig.Image) -> rig.Image:
    if source.is_cube:
        return read
    origin = np.zeros_like(read)
    if source.projection == "dual-fisheye":
        # Each half is read as a frame of its own.
        side = source.size[1]
        origin[..., 0] = read[..., 0] // side * side
        source = Source("fisheye", (side, side), 180)
    slope, offset = v360_grid(source)
    return origin + (read - origin - offset) / slope


def compare(source: Source, view: View, backend: str) -> None:
    output = view.projection.replace("stereographic", "sg")
    theirs, valid = v360_map(
        source,
        VIEW_SIZE,
        f"output={output}:h_fov={view.fov}:v_fov={view.vertical_fov:.6f}"
        f":{view.angles(':')}",
    )
    ours = ramps.our_map(
        backend,
        source.size,
        VIEW_SIZE,
        f"input-projection={source.projection} input-fov={source.fov}"
        f" output-projection={view.projection} fov={view.fov} {view.angles(' ')}",
    )
    raw = np.abs(ours - theirs)[valid].max(axis=0, initial=0)
    tap.note(f"on v360's own grid: worst {raw[0]:.3f} in x, {raw[1]:.3f} in y")
    ramps.expect_map(ours, true_positions(source, theirs), valid, MOST_PIXELS)


def sphere(size: rig.Size) -> rig.Image:
    """A smooth equirectangular picture."""
    longitude, latitude = np.moveaxis(
        ((ramps.grid(size) + 0.5) / size - 0.5) * (2 * np.pi, np.pi), 2, 0
    )
    level = np.cos(latitude)
    slope = (
        0.6 * level * np.sin(longitude)
        + 0.5 * np.sin(latitude)
        + 0.6 * level * np.cos(longitude)
    )
    return GREY + 25000 * slope


def has_no_seam(source: Source, size: rig.Size, sampler: str, backend: str) -> None:
    """v360 puts a smooth sphere on a cube, and we take it off again."""
    fine = (2048, 1024)
    width, height = source.size
    cube = ffmpeg.run(
        f"-f rawvideo -pix_fmt gray16le -s {fine[0]}x{fine[1]} -i in.raw"
        f" -vf v360=e:{source.v360.replace('input', 'output')}:w={width}:h={height}:interp=linear",
        {"in.raw": sphere(fine).round().astype("<u2").tobytes()},
        [],
    )
    caps = "format=GRAY16_LE,width={},height={}"
    data = rig.run_raw(
        backend,
        cube,
        caps.format(*source.size),
        caps.format(*size),
        f"input-projection={source.projection} output-projection=equirect {sampler}",
    )
    worst = (
        np.abs(np.frombuffer(data, "<u2").reshape(size[::-1]) - sphere(size)).max()
        / 257
    )
    tap.note(f"worst {worst:.2f} of 255")
    if not worst < 1:
        raise tap.Failure("a seam shows")


if __name__ == "__main__":
    rig.main(
        {
            f"{name}/no-seam/{case}": partial(has_no_seam, source, size, sampler)
            for name, source in SOURCES.items()
            for case, (size, sampler) in SEAM_CASES.items()
            if source.is_cube
        }
        | {
            f"{source_name}/{name}": partial(compare, source, view)
            for source_name, source in SOURCES.items()
            for name, view in {**ONE_ANGLE, **THREE_ANGLES}.items()
            if source_name == "equirect" or name in THREE_ANGLES
            if not rig.QUICK or name == "stereographic"
        }
    )
