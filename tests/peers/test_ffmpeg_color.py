# SPDX-License-Identifier: LGPL-2.1-or-later
"""Conversions agree with zimg, and LUTs with FFmpeg's own, on real pictures.

zimg changes the matrix in 4:4:4, at the smaller of the two sizes. The cases are
those in which it still filters each plane once, as the element always does.
zimg clips each channel and has no tone curve, so transfers and primaries are
compared on colours that both sides can show.
"""

import functools
import itertools
import shlex
import tempfile
from dataclasses import dataclass
from pathlib import Path

import ffmpeg
import numpy as np
import rig
import tap

MOST = 2
SIZE = (320, 176)
SMALL = (216, 120)
# zimg mirrors at the edges, where the element clamps.
MARGIN = 8

# Feathers from a video, beside a photograph's saturated colours.
PICTURE = (
    "-i cockatoo.mp4 -i astronaut.png -filter_complex "
    "[0]scale=-1:240,format=rgb24,crop=160:176[a];"
    "[1]format=rgb24,crop=160:176:110:280[b];[a][b]hstack -pix_fmt rgb24"
)


@dataclass(frozen=True)
class Format:
    ffmpeg: str
    planar: str  # the same samples, as zscale takes them
    planes: tuple[tuple[int, int, int], ...]  # subsampling x and y, channels
    peak: int = 255


FULL, QUARTER = (1, 1, 1), (2, 2, 1)
FORMATS = {
    "RGB": Format("rgb24", "gbrp", ((1, 1, 3),)),
    "BGRA": Format("bgra", "gbrp", ((1, 1, 4),)),
    "GBR": Format("gbrp", "gbrp", (FULL, FULL, FULL)),
    "Y444": Format("yuv444p", "yuv444p", (FULL, FULL, FULL)),
    "Y444_16LE": Format("yuv444p16le", "yuv444p16le", (FULL, FULL, FULL), 255 << 8),
    "I420": Format("yuv420p", "yuv420p", (FULL, QUARTER, QUARTER)),
    "NV12": Format("nv12", "yuv420p", (FULL, (2, 2, 2))),
    "YUY2": Format("yuyv422", "yuv422p", ((2, 1, 4),)),
    "P010_10LE": Format("p010le", "yuv420p10le", (FULL, (2, 2, 2)), 255 << 8),
}
# Ours, and zscale's.
FILTERS = {"linear": "bilinear", "lanczos": "lanczos"}
MATRICES = {
    "rgb": (1, "gbr"),
    "709": (3, "709"),
    "601": (4, "170m"),
    "2020": (6, "2020_ncl"),
}
TRANSFERS = {
    "709": (5, "709"),
    "linear": (1, "linear"),
    "srgb": (7, "iec61966-2-1"),
    "pq": (14, "smpte2084"),
    "hlg": (15, "arib-std-b67"),
}
PRIMARIES = {
    "709": (1, "709"),
    "470m": (2, "bt470m"),
    "470bg": (3, "bt470bg"),
    "170m": (4, "170m"),
    "2020": (7, "2020"),
    "dci-p3": (10, "smpte431"),
    "p3": (11, "smpte432"),
}
SITES = {"mpeg2": "left", "jpeg": "center", "cosited": "topleft"}


@dataclass(frozen=True)
class Side:
    name: str
    matrix: str = "709"
    full: bool = False
    site: str = "mpeg2"
    size: rig.Size = SIZE
    transfer: str = "709"
    primaries: str = "709"

    @property
    def format(self) -> Format:
        return FORMATS[self.name]

    def caps(self) -> str:
        colorimetry = (
            f"{1 if self.full else 2}:{MATRICES[self.matrix][0]}:"
            f"{TRANSFERS[self.transfer][0]}:{PRIMARIES[self.primaries][0]}"
        )
        site = "" if self.matrix == "rgb" else f",chroma-site={self.site}"
        return (
            f"format={self.name},width={self.size[0]},height={self.size[1]},"
            f"colorimetry=(string){colorimetry}{site}"
        )

    def options(self, suffix: str) -> str:
        return (
            f"matrix{suffix}={MATRICES[self.matrix][1]}:"
            f"range{suffix}={'full' if self.full else 'limited'}:"
            f"transfer{suffix}={TRANSFERS[self.transfer][1]}:"
            f"primaries{suffix}={PRIMARIES[self.primaries][1]}:"
            f"chromal{suffix}={SITES[self.site]}"
        )

    def split(self, frame: bytes) -> list[rig.Image]:
        """The planes, without their margins. No width here needs padded rows."""
        samples = np.frombuffer(frame, np.uint8 if self.format.peak == 255 else "<u2")
        shapes = [
            (self.size[1] // y, self.size[0] // x, n) for x, y, n in self.format.planes
        ]
        ends = np.cumsum([np.prod(shape) for shape in shapes])
        if len(samples) != ends[-1]:
            raise tap.Failure(f"the frame has {len(samples)} samples, not {ends[-1]}")
        return [
            plane.reshape(shape)[MARGIN:-MARGIN, MARGIN:-MARGIN]
            for plane, shape in zip(np.split(samples, ends[:-1]), shapes)
        ]


def rgb(name: str = "RGB", size: rig.Size = SIZE) -> Side:
    return Side(name, "rgb", full=True, size=size)


def deep(transfer: str = "709", primaries: str = "709") -> Side:
    matrix = "2020" if primaries == "2020" else "709"
    return Side("Y444_16LE", matrix, transfer=transfer, primaries=primaries)


PQ, HLG = deep("pq", "2020"), deep("hlg", "2020")


@dataclass(frozen=True)
class Case:
    source: Side
    target: Side
    filter: str = "lanczos"
    lut: int = 0  # its dimensions
    properties: str = ""
    white: int = 203  # the nits of SDR white, for zimg
    brightest: int = 203  # the nits of the source's white, where it is HDR


TRILINEAR = "lut-interpolation=trilinear"
CASES = {
    "nv12-rgb": Case(Side("NV12"), rgb()),
    "nv12-bgra-linear": Case(Side("NV12"), rgb("BGRA"), "linear"),
    "nv12-planar-smaller": Case(Side("NV12"), rgb("GBR", SMALL)),
    "jpeg-rgb": Case(Side("I420", "601", True, "jpeg"), rgb()),
    "yuy2-rgb": Case(Side("YUY2", "601"), rgb()),
    "yuy2-nv12": Case(Side("YUY2", "601"), Side("NV12", "601")),
    "p010-rgb": Case(Side("P010_10LE", "2020", site="cosited"), rgb()),
    "p010-nv12-smaller": Case(
        Side("P010_10LE", "2020", site="cosited"), Side("NV12", "2020", size=SMALL)
    ),
    "rgb-nv12": Case(rgb(), Side("NV12")),
    "rgb-p010-linear": Case(rgb(), Side("P010_10LE", "2020"), "linear"),
    "601-709-full": Case(Side("Y444", "601"), Side("Y444", full=True)),
    "lut3d-rgb": Case(rgb(), rgb(), lut=3),
    "lut3d-nv12-rgb-smaller": Case(Side("NV12"), rgb(size=SMALL), lut=3),
    "lut1d-rgb": Case(rgb(), rgb(), lut=1),
    "lut3d-trilinear": Case(rgb(), rgb(), lut=3, properties=TRILINEAR),
    "pq-sdr-under-the-knee": Case(PQ, rgb(), brightest=80),
    "pq-sdr-clip": Case(PQ, Side("Y444"), properties="tone-mapping=clip"),
    "pq-sdr-dim-peak": Case(PQ, deep(), properties="peak-luminance=203"),
    "hlg-sdr-under-the-knee": Case(HLG, rgb(), brightest=80),
    "hlg-sdr-clip": Case(HLG, deep(), properties="tone-mapping=clip"),
    "sdr-pq": Case(rgb(), PQ),
    "sdr-pq-100-nits": Case(rgb(), PQ, properties="reference-white=100", white=100),
    "sdr-hlg": Case(Side("Y444"), HLG),
    "pq-hlg": Case(PQ, HLG, brightest=900),
    "hlg-pq": Case(HLG, PQ, brightest=900),
    "2020-709": Case(deep(primaries="2020"), rgb()),
    "709-2020": Case(rgb(), deep(primaries="2020")),
    "p3-709": Case(deep(primaries="p3"), deep()),
    "dci-p3-2020": Case(deep(primaries="dci-p3"), deep(primaries="2020")),
    "470m-2020": Case(deep(primaries="470m"), deep(primaries="2020")),
    "170m-470bg": Case(
        deep(primaries="170m"),
        deep(primaries="470bg"),
        properties="primaries-mode=fast",
    ),
    "srgb-709": Case(deep("srgb"), deep(), properties="gamma-mode=remap"),
    "709-linear": Case(rgb(), deep("linear")),
    "linear-709": Case(deep("linear"), rgb()),
}


def look(r: float, g: float, b: float) -> tuple[float, float, float]:
    """Curved, and different in each channel, so that a swap of axes shows."""
    return (
        0.8 * r * r * (3 - 2 * r) + 0.2 * g * b,
        0.1 * r + 0.9 * g * (2 - g),
        0.7 * b * b + 0.3 * (1 - r) * g,
    )


def cube(dimensions: int) -> bytes:
    steps = [i / 16 for i in range(17)]
    if dimensions == 1:
        rows = [look(x, x, x) for x in steps]
    else:
        rows = [look(r, g, b) for b, g, r in itertools.product(steps, repeat=3)]
    lines = [f"LUT_{dimensions}D_SIZE {len(steps)}"]
    lines += [" ".join(f"{value:.6f}" for value in row) for row in rows]
    return "\n".join([*lines, ""]).encode()


def through_ffmpeg(case: Case, frame: bytes) -> bytes:
    source, target = case.source, case.target
    files = {"in.raw": frame}
    zscale = (
        f"zscale=w={target.size[0]}:h={target.size[1]}:filter={FILTERS[case.filter]}:"
        f"{source.options('in')}:{target.options('')}:"
        # Its approximate HLG has the system gamma on each channel.
        f"npl={case.white}:agamma=0"
    )
    steps = [f"format={source.format.planar}", zscale]
    if case.lut:
        files["look.cube"] = cube(case.lut)
        method = "trilinear" if case.properties == TRILINEAR else "tetrahedral"
        lut = f"lut3d=interp={method}" if case.lut == 3 else "lut1d=interp=linear"
        # In 16 bits, since these filters truncate.
        steps += ["format=gbrp16le", f"{lut}:file=look.cube", "zscale"]
    steps += [f"format={target.format.planar}", f"format={target.format.ffmpeg}"]
    return ffmpeg.run(
        f"-f rawvideo -pix_fmt {source.format.ffmpeg} "
        f"-s {source.size[0]}x{source.size[1]} -i in.raw -vf {','.join(steps)}",
        files,
        [],
    )


@functools.cache
def photograph() -> bytes:
    return ffmpeg.run(PICTURE, {}, ["cockatoo.mp4", "astronaut.png"])


def picture(case: Case) -> bytes:
    source, target, frame = case.source, case.target, photograph()
    if (source.transfer, source.primaries) != (target.transfer, target.primaries):
        # Near 0, the least difference in light is many codes.
        frame = (np.frombuffer(frame, np.uint8) * 0.85 + 32).astype(np.uint8).tobytes()
    if source == rgb():
        return frame
    return through_ffmpeg(Case(rgb(), source, white=case.brightest), frame)


def compare(case: Case, backend: str) -> None:
    frame = picture(case)
    theirs = through_ffmpeg(case, frame)
    properties = f"fit=stretch dither=false filter-mode={case.filter} {case.properties}"
    with tempfile.NamedTemporaryFile(suffix=".cube") as file:
        if case.lut:
            Path(file.name).write_bytes(cube(case.lut))
            properties += f" lut-file={shlex.quote(file.name)}"
        ours = rig.run_raw(
            backend, frame, case.source.caps(), case.target.caps(), properties
        )
    for our, their in zip(case.target.split(ours), case.target.split(theirs)):
        rig.expect_within(our, their, MOST, case.target.format.peak)


if __name__ == "__main__":
    rig.main(
        {
            name: functools.partial(compare, case)
            for name, case in CASES.items()
            if not rig.QUICK or name in ("nv12-rgb", "lut3d-rgb", "pq-hlg")
        }
    )
