# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs every launch line in the manual, as a reader would."""

import functools
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import tap
from manual import DOCS, ROOT, launch_blocks, needs_gpu, run_block

INPUTS = ("scene", "wide", "floor", "stereo", "ceiling", "360", "youtube", "vr180")
CLIPS = {
    "clip.mp4": "testsrc=s=hd720:d=1",
    "1080i.mp4": "testsrc=s=hd1080:r=50:d=1 -vf interlace -flags +ildct+ilme",
}


def provide_clip(folder: Path, name: str) -> None:
    """The GPU's lines decode a clip of CTS_SAMPLES, or a test card."""
    exists = ["gst-inspect-1.0", "--exists", "nvh264dec"]
    if subprocess.run(exists, check=False).returncode:
        required = os.environ.get("CTS_REQUIRE_GPU") == "1"
        raise (tap.Failure if required else tap.Skip)("no GPU that decodes H.264")
    samples = os.environ.get("CTS_SAMPLES")
    if samples and Path(samples, name).is_file():
        shutil.copy(Path(samples, name), folder)
        return
    make = f"ffmpeg -v error -f lavfi -i {CLIPS[name]} -pix_fmt yuv420p {name}"
    subprocess.run(make.split(), cwd=folder, check=True)


def check_block(block: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in INPUTS:
            shutil.copy(DOCS / "images" / f"{name}.jpg", folder)
        if needs_gpu(block):
            provide_clip(folder, next((n for n in CLIPS if n in block), "clip.mp4"))
        plugins = os.environ["GST_PLUGIN_PATH"].split(os.pathsep)[0]
        (folder / "build").symlink_to(Path(plugins).resolve())
        before = set(folder.iterdir())

        done = run_block(folder, block)
        if done.returncode or re.search("WARNING|CRITICAL|ERROR", done.stdout):
            raise tap.Failure(f"{block}\n{done.stdout}")
        sizes = [path.stat().st_size for path in set(folder.iterdir()) - before]
        if "filesink" in block and not (sizes and all(sizes)):
            raise tap.Failure(f"{block}\nwrote files of {sizes} bytes")


def check_links(page: Path) -> None:
    text = page.read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", text):
        target = page.parent / path if path else page
        if not target.exists():
            raise tap.Failure(f"there is no {path}")
        if not anchor:
            continue
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
        if anchor not in (
            re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in headings
        ):
            raise tap.Failure(f"{path} has no heading {anchor}")


if __name__ == "__main__":
    cases = {}
    for page in [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]:
        blocks = launch_blocks(page.read_text(encoding="utf-8"))
        for number, block in enumerate(blocks, 1):
            cases[f"/{page.name}/{number}"] = functools.partial(check_block, block)
        cases[f"/{page.name}/links"] = functools.partial(check_links, page)
    tap.run(cases)
