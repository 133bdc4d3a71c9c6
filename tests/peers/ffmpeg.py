# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs FFmpeg for raw frames.

Where CTS_PEER_CACHE names a folder, results are kept there under a hash of the
command and its inputs. Filled on one machine, the folder lets another run the
same cases with neither FFmpeg nor the samples.
"""

import functools
import hashlib
import os
import shutil
import subprocess
import tempfile
import zlib
from collections.abc import Mapping
from pathlib import Path

import rig
import tap

# zscale scales each thread's slice by itself, which can leave seams.
COMMAND = ["ffmpeg", "-nostdin", "-v", "error", "-filter_threads", "1"]


def execute(words: list[str], files: Mapping[str, bytes], samples: list[str]) -> bytes:
    if not shutil.which("ffmpeg"):
        raise tap.Skip("no ffmpeg, and CTS_PEER_CACHE does not hold its result")
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            Path(folder, name).write_bytes(data)
        for name in samples:
            Path(folder, name).symlink_to(rig.sample(name).resolve())
        done = subprocess.run(
            [*COMMAND, *words, "-f", "rawvideo", "-"],
            cwd=folder,
            capture_output=True,
            timeout=rig.LAUNCH_SECONDS,
            check=False,
        )
    message = done.stderr.decode(errors="replace").strip()
    if "No such filter" in message:
        raise tap.Skip(f"this ffmpeg lacks a filter: {message.splitlines()[0]}")
    if done.returncode != 0 or not done.stdout:
        raise tap.Failure(f"ffmpeg {' '.join(words)}: {message}")
    return done.stdout


def run(
    arguments: str, files: Mapping[str, bytes], samples: list[str], frames: int = 1
) -> bytes:
    """The arguments name the files and the samples with no folder."""
    arguments += f" -frames:v {frames}"
    work = functools.partial(execute, arguments.split(), files, samples)
    folder = os.environ.get("CTS_PEER_CACHE")
    if not folder:
        return work()

    key = hashlib.sha256(b"\0".join([arguments.encode(), *files.values()]))
    path = Path(folder, f"{key.hexdigest()[:24]}.zlib")
    if path.is_file():
        return zlib.decompress(path.read_bytes())
    result = work()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}")
    partial.write_bytes(zlib.compress(result))
    partial.replace(path)
    return result
