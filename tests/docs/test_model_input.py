# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the example that feeds a model, into NumPy and into PyTorch."""

import importlib.util
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import tap
from manual import DOCS

sys.path.append(str(DOCS / "examples"))
import model_input
from model_input import Gst

WIDTH, HEIGHT, SIDE = 1280, 720, 80
CORNERS = [(100, 40), (1000, 600), (640, 360)]
# The white and black of the first channel, and the mean of white's three.
WHITE, BLACK, MEAN_WHITE = (1 - 0.485) / 0.229, -0.485 / 0.229, 2.44


def write_squares(folder: str) -> str:
    frames = np.full((len(CORNERS), HEIGHT * 3 // 2, WIDTH), 128, np.uint8)
    frames[:, :HEIGHT] = 16
    for frame, (x, y) in zip(frames, CORNERS):
        frame[y : y + SIDE, x : x + SIDE] = 235
    line = (
        f"gst-launch-1.0 -q fdsrc ! rawvideoparse width={WIDTH} height={HEIGHT}"
        " ! matroskamux ! filesink location=out"
    )
    subprocess.run(line.split(), input=frames.tobytes(), cwd=folder, check=True)
    path = Path(folder, "out").rename(Path(folder, "squares ! of ü.mkv"))
    return str(path)


def need_gpu() -> None:
    Gst.init([])
    if not (importlib.util.find_spec("torch") and Gst.ElementFactory.find("nvh264dec")):
        required = os.environ.get("CTS_REQUIRE_GPU") == "1"
        raise (tap.Failure if required else tap.Skip)("no PyTorch, or no nvh264dec")


def check_arrays() -> None:
    with tempfile.TemporaryDirectory() as folder:
        arrays = list(model_input.tensors(write_squares(folder), on_gpu=False))
    seen = [
        (array[0, 0, 140 + (y + 40) // 2, (x + 40) // 2], array[0, 0, 0, 0])
        for array, (x, y) in zip(arrays, CORNERS, strict=True)
    ]
    if not np.allclose(seen, (WHITE, BLACK), atol=0.01):
        raise tap.Failure(f"the squares and bars are {seen}")


def run_example(*arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, model_input.__file__, *arguments]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=120, check=False
    )


def check_boxes(library: str) -> None:
    if library == "torch":
        need_gpu()
    with tempfile.TemporaryDirectory() as folder:
        done = run_example(write_squares(folder), library)
    want = [f"{x}.0 {y}.0 {SIDE}.0 {SIDE}.0 {MEAN_WHITE:.1f}" for x, y in CORNERS]
    if done.returncode or done.stdout.splitlines() != want:
        raise tap.Failure(done.stdout + done.stderr)


def check_error() -> None:
    done = run_example("no such file")
    if done.returncode != 1 or not done.stderr or "Traceback" in done.stderr:
        raise tap.Failure(f"with no input, status {done.returncode}: {done.stderr}")


def check_slow_consumer() -> None:
    """The consumer lets go of each tensor while its reading is still queued."""
    need_gpu()
    import torch

    clip = os.environ.get("CTS_H264")
    if not clip:
        raise tap.Skip("CTS_H264 names no H.264 stream")
    decoder = "h264parse ! nvh264dec"
    addresses, count = set(), 0
    unequal = torch.zeros((), dtype=torch.int64, device="cuda")
    arrays = model_input.tensors(clip, False, decoder)
    for tensor in model_input.tensors(clip, True, decoder):
        want = torch.tensor(next(arrays), device="cuda")
        torch.cuda._sleep(1_000_000)
        unequal += (tensor != want).any()
        addresses.add(tensor.data_ptr())
        count += 1
        del tensor
    tap.note(f"{count} frames, in {len(addresses)} buffers")
    if unequal or next(arrays, None) is not None or not 0 < len(addresses) <= 8:
        raise tap.Failure(f"{unequal} tensors differ")


if __name__ == "__main__":
    tap.run(
        {
            "/arrays": check_arrays,
            "/boxes/numpy": partial(check_boxes, "numpy"),
            "/boxes/torch": partial(check_boxes, "torch"),
            "/no-input": check_error,
            "/slow-consumer": check_slow_consumer,
        }
    )
