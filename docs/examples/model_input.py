#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Hands a model its input, as NumPy arrays or as PyTorch tensors with no copy.

    ./model_input.py FILE [numpy|torch]

It needs NumPy, PyGObject and GStreamer's typelib: python3-numpy, python3-gi and
gir1.2-gstreamer-1.0 on Debian. For torch, the decoder should be NVIDIA's.
"""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import gi
import numpy as np

gi.require_version("Gst", "1.0")
from gi.repository import Gst

Box = tuple[float, float, float, float]  # x, y, width, height
IMAGENET = "tensor-mean=<0.485,0.456,0.406> tensor-std=<0.229,0.224,0.225>"

# Part 1: frames as tensors


def use_primary_context(pipeline: Gst.Element, device: int = 0) -> None:
    """PyTorch works on this context, and a second one would slow both down."""
    driver, cuda = ctypes.CDLL("libcuda.so.1"), ctypes.CDLL("libgstcuda-1.0.so.0")
    pointer, handle = ctypes.c_void_p, ctypes.c_void_p()
    if driver.cuInit(0) or driver.cuDevicePrimaryCtxRetain(
        ctypes.byref(handle), device
    ):
        raise RuntimeError(f"CUDA device {device} cannot be used")
    cuda.gst_cuda_load_library()
    cuda.gst_cuda_context_new_wrapped.restype = pointer
    cuda.gst_context_new_cuda_context.restype = pointer
    wrapped = pointer(cuda.gst_cuda_context_new_wrapped(handle, device))
    context = pointer(cuda.gst_context_new_cuda_context(wrapped))
    # A GObject's hash is its address.
    cuda.gst_element_set_context(pointer(hash(pipeline)), context)
    cuda.gst_context_unref(context)
    cuda.gst_object_unref(wrapped)


class Loan:
    """Keeps a buffer from its pool for as long as PyTorch may read it."""

    def __init__(self, buffer: Gst.Buffer, shape: tuple[int, ...], dtype: str) -> None:
        import torch

        meta = buffer.get_custom_meta("CudaTexScaleMeta").get_structure()
        self.buffer, self.wait = buffer, torch.cuda.synchronize
        self.__cuda_array_interface__ = {
            "data": (meta.get_value("device-pointer"), False),
            "shape": shape,
            "typestr": np.dtype(dtype).str,
            "version": 2,
        }

    def __del__(self) -> None:
        # The last view is gone, but kernels that read it may still be queued.
        self.wait()


class Pipeline:
    """Runs SOURCE ! cudatexscale SETTINGS, to float16 tensors of this NCHW shape."""

    def __init__(
        self, source: str, settings: str, shape: tuple[int, ...], on_gpu: bool
    ) -> None:
        Gst.init([])
        self.shape, self.on_gpu = shape, on_gpu
        self.bin = Gst.parse_launch_full(
            f"{source} ! cudatexscale name=scaler {settings}"
            f" ! other/tensors{'(memory:CUDAMemory)' if on_gpu else ''},types=float16"
            f",dimensions={':'.join(map(str, reversed(shape)))}"
            " ! appsink name=sink sync=false async=false max-buffers=2",
            None,
            Gst.ParseFlags.FATAL_ERRORS,
        )
        if on_gpu:
            use_primary_context(self.bin)

    def pull(self, name: str = "sink") -> Gst.Sample | None:
        """The next sample, or None at the end. The first call starts the stream."""
        sink = self.bin.get_by_name(name)
        self.bin.set_state(Gst.State.PLAYING)
        while not (sample := sink.emit("try-pull-sample", Gst.SECOND // 10)):
            if message := self.bin.get_bus().pop_filtered(Gst.MessageType.ERROR):
                raise RuntimeError(message.parse_error()[0].message)
            if sink.get_property("eos"):
                break
        return sample

    def view(self, buffer: Gst.Buffer) -> Any:
        if self.on_gpu:
            import torch

            return torch.as_tensor(Loan(buffer, self.shape, "float16"), device="cuda")
        data = buffer.extract_dup(0, buffer.get_size())
        return np.frombuffer(data, np.float16).reshape(self.shape)

    def close(self) -> None:
        self.bin.set_state(Gst.State.NULL)


def tensors(path: str, on_gpu: bool, decoder: str = "decodebin") -> Iterator[Any]:
    """Yields each frame of a file, letterboxed and normalised."""
    source = f"filesrc name=file ! {decoder}"
    with closing(Pipeline(source, IMAGENET, (1, 3, 640, 640), on_gpu)) as pipeline:
        pipeline.bin.get_by_name("file").set_property("location", path)
        while sample := pipeline.pull():
            yield pipeline.view(sample.get_buffer())


# Part 2: a detector's boxes, cropped for a classifier


def take_back(pipeline: Pipeline, buffer: Gst.Buffer, item: int, box: Box) -> Box:
    """Where a box in one item of a buffer lies in the source frame."""
    scaler = pipeline.bin.get_by_name("scaler")
    (left, top), (right, bottom) = (
        (point.get_value("x"), point.get_value("y"))
        for x, y in (box[:2], (box[0] + box[2], box[1] + box[3]))
        if (point := scaler.emit("unmap-buffer-point", buffer, item, x, y))
    )
    return left, top, right - left, bottom - top


def crop(cropper: Pipeline, frame: Gst.Sample, boxes: list[Box]) -> Iterator[Any]:
    """Yields the boxes' pixels, in as many batches as they fill."""
    numbers = ",".join(f"{n:f}" for box in boxes for n in box)
    Gst.util_set_object_arg(
        cropper.bin.get_by_name("scaler"), "regions", f"<{numbers}>"
    )
    cropper.bin.set_state(Gst.State.PLAYING)
    cropper.bin.get_by_name("in").emit("push-sample", frame)
    for first in range(0, len(boxes), cropper.shape[0]):
        if sample := cropper.pull():
            yield cropper.view(sample.get_buffer())[: len(boxes) - first]


def detect(tensor: Any) -> list[Box]:
    """Stands for a model: it puts one box around all that is bright."""
    bright = tensor[0, 1] > 0
    xs, ys = (
        [i for i, lit in enumerate(bright.any(axis).tolist()) if lit] for axis in (0, 1)
    )
    return [(xs[0], ys[0], xs[-1] + 1 - xs[0], ys[-1] + 1 - ys[0])] if xs else []


def main(path: str, library: str = "numpy") -> None:
    on_gpu = library == "torch"
    source = (
        "filesrc name=file ! decodebin ! video/x-raw(ANY) ! tee name=t ! queue"
        " ! appsink name=frames sync=false async=false max-buffers=2 t. ! queue"
    )
    feed = "appsrc name=in format=time"
    with (
        closing(Pipeline(source, IMAGENET, (1, 3, 640, 640), on_gpu)) as detector,
        closing(Pipeline(feed, IMAGENET, (8, 3, 224, 224), on_gpu)) as cropper,
    ):
        detector.bin.get_by_name("file").set_property("location", path)
        while (sample := detector.pull()) and (frame := detector.pull("frames")):
            buffer = sample.get_buffer()
            found = detect(detector.view(buffer))
            if boxes := [take_back(detector, buffer, 0, box) for box in found]:
                means = [
                    float(item.mean())
                    for batch in crop(cropper, frame, boxes)
                    for item in batch
                ]
                for box, mean in zip(boxes, means):
                    print(*(f"{n:.1f}" for n in (*box, mean)))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:3]) if sys.argv[1:] else sys.exit(__doc__)
    except RuntimeError as error:
        sys.exit(str(error))
