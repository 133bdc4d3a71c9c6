# SPDX-License-Identifier: LGPL-2.1-or-later
"""Deinterlacing equals FFmpeg's bwdif on moving footage."""

from functools import partial

import ffmpeg
import numpy as np
import rig

WIDTH, HEIGHT, FRAMES = 256, 144, 6
# FFmpeg has other formulas for the rows whose taps would leave the frame.
MARGIN = 6
# GStreamer's name: FFmpeg's, a sample's type, and the rows of a chroma plane.
FORMATS = {
    "I420": ("yuv420p", "u1", HEIGHT // 2),
    "I422_10LE": ("yuv422p10le", "<u2", HEIGHT),
}


def planes(data: bytes, video_format: str) -> list[rig.Image]:
    _, dtype, rows = FORMATS[video_format]
    luma, chroma = WIDTH * HEIGHT, WIDTH // 2 * rows
    frames = np.frombuffer(data, dtype).reshape(-1, luma + 2 * chroma)
    parts = np.split(frames, [luma, luma + chroma], axis=1)
    return [p.reshape(len(p), n, -1) for p, n in zip(parts, (HEIGHT, rows, rows))]


def compare(video_format: str, order: str, rate: int, backend: str) -> None:
    pixels = FORMATS[video_format][0]
    woven = ffmpeg.run(
        f"-i cockatoo.mp4 -vf scale={WIDTH}:{HEIGHT},format={pixels},"
        f"tinterlace=interleave_{order}",
        {},
        ["cockatoo.mp4"],
        FRAMES,
    )
    theirs = ffmpeg.run(
        f"-f rawvideo -pix_fmt {pixels} -s {WIDTH}x{HEIGHT} -i in.raw"
        f" -vf bwdif=mode={rate - 1}:parity={order[0]}ff",
        {"in.raw": woven},
        [],
        FRAMES * rate,
    )
    size = f"format={video_format},width={WIDTH},height={HEIGHT}"
    ours = rig.run_raw(
        backend,
        woven,
        f"{size},interlace-mode=interleaved,field-order={order}-field-first",
        f"{size},interlace-mode=progressive,framerate={rate}/1",
        "",
    )
    for mine, other in zip(planes(ours, video_format), planes(theirs, video_format)):
        rig.expect_within(mine[:, MARGIN:-MARGIN], other[:, MARGIN:-MARGIN], 1)


if __name__ == "__main__":
    rig.main(
        {
            f"{video_format}/{order}/{rate}": partial(
                compare, video_format, order, rate
            )
            for video_format in FORMATS
            for order in ("top", "bottom")
            for rate in (1, 2)
        }
    )
