# SPDX-License-Identifier: LGPL-2.1-or-later
"""A tensor equals what a model's own preprocessing makes, in OpenCV or Pillow."""

from functools import partial

import cv2
import numpy as np
import rig
from PIL import Image

MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
GREY = 114
MOST = 2


def letterbox(peer: str, side: int, dtype: str, backend: str) -> None:
    image = cv2.cvtColor(rig.photograph("graf1.png"), cv2.COLOR_BGR2RGB)
    height = round(side * 640 / 800)
    top = (side - height) // 2
    padded = np.full((side, side, 3), GREY, np.uint8)
    padded[top : top + height] = (
        cv2.resize(image, (side, height), interpolation=cv2.INTER_LINEAR)
        if peer == "opencv"
        else Image.fromarray(image).resize((side, height), Image.Resampling.BILINEAR)
    )
    theirs = (padded / 255 - MEAN) / STD

    data = rig.run_raw(
        backend,
        image.tobytes(),
        "format=RGB,width=800,height=640",
        f"types={dtype},dimensions={side}:{side}:3:1",
        f"filter-mode=linear antialias={peer != 'opencv'} border-color=0xff727272"
        f" tensor-mean={rig.array_property(MEAN)} tensor-std={rig.array_property(STD)}",
        "other/tensors",
    )
    ours = np.frombuffer(data, dtype).reshape(3, side, side).transpose(1, 2, 0)
    if peer == "pillow":
        # At the picture's edge our taps clamp, and Pillow drops those outside.
        ours, theirs = (x[top + 2 : top + height - 2, 2:-2] for x in (ours, theirs))
    rig.expect_within(ours * STD, theirs * STD, MOST, peak=1)


if __name__ == "__main__":
    rig.main(
        {
            f"{peer}/{side}/{dtype}": partial(letterbox, peer, side, dtype)
            for peer in ("opencv", "pillow")
            for side, dtype in ((640, "float16"), (224, "float32"), (1024, "float32"))
        }
    )
