# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the comparisons with other libraries share.

A test program lists its cases and hands them to main(), which runs each on both
back ends and prints TAP. The element is driven through gst-launch-1.0.
"""

import functools
import math
import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NoReturn

import cv2
import numpy as np
from numpy.typing import NDArray
from tap import Failure, Skip, note, run

Image = NDArray[Any]
Size = tuple[int, int]  # width, height
Case = Callable[[str], None]  # takes the back end's name

QUICK = os.environ.get("CTS_TEST_QUICK") == "1"
BACKENDS = ("cpu", "cuda")
LAUNCH_SECONDS = 60
SAMPLE_FOLDERS = (
    "/usr/share/doc/opencv-doc/examples/data",
    "/usr/lib/python3/dist-packages/imageio/resources/images",
)


def sample(name: str) -> Path:
    """Finds a public file in CTS_SAMPLES or where Debian installs it."""
    for folder in filter(None, (os.environ.get("CTS_SAMPLES"), *SAMPLE_FOLDERS)):
        if (path := Path(folder, name)).is_file():
            return path
    raise Skip(f"no {name}: install opencv-doc and python3-imageio, or set CTS_SAMPLES")


def photograph(name: str) -> Image:
    """Reads a sample as OpenCV's BGR."""
    image = cv2.imread(str(sample(name)), cv2.IMREAD_COLOR)
    if image is None:
        raise Failure(f"OpenCV cannot read {sample(name)}")
    return image


def array_property(numbers: Image) -> str:
    """Writes a matrix or corners as a property's value, with every digit."""
    return "<" + ",".join(repr(float(n)) for n in numbers.flat) + ">"


def launch(words: list[str]) -> None:
    """Runs a pipeline to its end."""
    command = ["gst-launch-1.0", "-q", *words]
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=LAUNCH_SECONDS,
        check=False,
    )
    if done.returncode != 0:
        raise Failure(
            f"{done.stdout.strip()}\nstatus {done.returncode}: {shlex.join(command)}"
        )


def run_raw(
    backend: str,
    frames: bytes,
    in_caps: str,
    out_caps: str,
    properties: str,
    out_type: str = "video/x-raw,pixel-aspect-ratio=1/1",
) -> bytes:
    """Resamples frames that are in GStreamer's default layout for their caps.

    Caps are fields, as in "format=I420,width=64,height=48". Properties are as
    on a launch line.
    """
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "in.raw"), Path(folder, "out.raw")
        source.write_bytes(frames)
        launch(
            ["filesrc", f"location={source}"]
            + ["!", f"video/x-raw,framerate=1/1,{in_caps}"]
            # Without the queue the parser would pull, and never see the caps.
            + ["!", "queue", "!", "rawvideoparse", "use-sink-caps=true"]
            + ["!", "cudatexscale", f"backend={backend}", *shlex.split(properties)]
            + ["!", f"{out_type},{out_caps}"]
            + ["!", "filesink", f"location={result}"]
        )
        return result.read_bytes()


def run_image(
    backend: str, image: Image, size: Size, properties: str, padded: bool = True
) -> Image:
    """Resamples an 8-bit OpenCV image, grey as GRAY8 or BGR as BGRx or BGR."""
    grey = image.ndim == 2
    pixels = cv2.cvtColor(image, cv2.COLOR_BGR2BGRA) if padded and not grey else image
    pixel_bytes = pixels[0, 0].size
    video_format = {1: "GRAY8", 3: "BGR", 4: "BGRx"}[pixel_bytes]
    rows = pixels.reshape(len(image), -1)
    width, height = size
    row_bytes = width * pixel_bytes

    # GStreamer pads each row to a multiple of 4 bytes.
    stride = row_bytes + -row_bytes % 4
    data = run_raw(
        backend,
        np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4))).tobytes(),
        f"format={video_format},width={image.shape[1]},height={len(image)}",
        f"format={video_format},width={width},height={height}",
        properties,
    )
    if len(data) != stride * height:
        raise Failure(f"the output has {len(data)} bytes, not {stride * height}")
    rows = np.frombuffer(data, np.uint8).reshape(height, stride)[:, :row_bytes]
    return rows if grey else rows.reshape(height, width, -1)[..., :3]


def expect_psnr(ours: Image, theirs: Image, least_db: float, peak: int = 255) -> None:
    """Prints how close two whole pictures are, and fails below least_db."""
    if ours.shape != theirs.shape:
        raise Failure(f"the shape is {ours.shape}, and the peer's {theirs.shape}")
    error = np.abs(ours.astype(np.float64) - theirs)
    power = float(np.mean(error**2))
    db = 10 * math.log10(peak**2 / power) if power else math.inf
    at = tuple(int(i) for i in np.unravel_index(np.argmax(error), error.shape))
    note(f"{db:.1f} dB; worst at x={at[1]} y={at[0]}: {ours[at]}, peer {theirs[at]}")
    if db < least_db:
        raise Failure(f"{db:.1f} dB is under {least_db} dB")


def expect_within(ours: Image, theirs: Image, most: float, peak: int = 255) -> None:
    """Prints the differences on a scale of 255, and fails if one is above most."""
    if ours.shape != theirs.shape:
        raise Failure(f"the shape is {ours.shape}, and the peer's {theirs.shape}")
    error = (ours.astype(np.float64) - theirs) * 255 / peak
    size = np.abs(error)
    at = tuple(int(i) for i in np.unravel_index(np.argmax(size), size.shape))
    note(
        f"of 255: worst {size[at]:.2f}, mean {size.mean():.3f}, bias {error.mean():+.3f};"
        f" at x={at[1]} y={at[0]}: {ours[at]}, peer {theirs[at]}"
    )
    if size[at] > most:
        raise Failure(f"{np.sum(size > most)} samples differ by more than {most}")


@functools.cache
def why_no_gpu() -> str | None:
    """The element's reason, where the CUDA back end does not start."""
    line = "fakesrc num-buffers=0 ! cudatexscale backend={} ! fakesink"

    # A plugin that is missing or broken must fail, rather than skip.
    launch(line.format("cpu").split())
    try:
        launch(line.format("cuda").split())
    except Failure as failure:
        errors = [s for s in str(failure).splitlines() if "from element" in s]
        if not errors:
            raise
        return errors[0].split(": ", 2)[-1]
    return None


def run_case(case: Case, backend: str) -> None:
    if backend == "cuda" and (reason := why_no_gpu()):
        required = os.environ.get("CTS_REQUIRE_GPU") == "1"
        raise Failure(reason) if required else Skip(reason)
    case(backend)


def main(cases: Mapping[str, Case]) -> NoReturn:
    """Runs every case on every back end, and exits."""
    run(
        {
            f"/{backend}/{name}": functools.partial(run_case, case, backend)
            for backend in BACKENDS
            for name, case in cases.items()
        }
    )
