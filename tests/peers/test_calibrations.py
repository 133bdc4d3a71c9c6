# SPDX-License-Identifier: LGPL-2.1-or-later
"""Files as NumPy and OpenCV write them give OpenCV's map, or a clear error.

CTS_CALIBRATIONS may name a folder of real files, with their values in
expected.json. CTS_LENS_PROFILES may name a checkout of Gyroflow's profiles.
"""

import json
import os
import pickle
import re
import resource
import tempfile
import zipfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import gi
import numpy as np
import rig
import tap

gi.require_version("Gst", "1.0")
from gi.repository import Gst

SIZE = (648, 486)
K = np.array([[700.0, 0, 320], [0, 702, 241], [0, 0, 1]])
D = np.array([-0.2, 0.09, 0.001, -0.002, 0])
MOST_PIXELS = 0.05
GRID = 9
scratch = tempfile.TemporaryDirectory()


class Refusal(tap.Failure):
    """The element posted an error."""


def play(size: rig.Size, look: Callable[[Any, Any], Any], **settings: object) -> Any:
    """Calls look() with the element, and the frame that it made of a white one."""
    line = Gst.parse_launch(
        "videotestsrc pattern=white num-buffers=1"
        f" ! video/x-raw,format=GRAY8,width={size[0]},height={size[1]}"
        " ! cudatexscale name=scaler backend=cpu filter-mode=point ! appsink name=sink"
    )
    scaler = line.get_by_name("scaler")
    for name, value in settings.items():
        Gst.util_set_object_arg(scaler, name.replace("_", "-"), str(value))
    try:
        line.set_state(Gst.State.PAUSED)
        message = line.get_bus().timed_pop_filtered(
            60 * Gst.SECOND, Gst.MessageType.ERROR | Gst.MessageType.ASYNC_DONE
        )
        if message.type == Gst.MessageType.ERROR:
            raise Refusal(message.parse_error()[0].message)
        frame = line.get_by_name("sink").emit("pull-preroll").get_buffer()
        return look(scaler, frame.extract_dup(0, frame.get_size()))
    finally:
        line.set_state(Gst.State.NULL)


def expect_map(maps: Any, size: rig.Size, **settings: object) -> None:
    """Where OpenCV's map lands in the frame, ours must agree on a grid of points."""

    def has_folded(x: int, y: int) -> bool:
        """Past where a lens's model turns back, OpenCV shows a second copy."""
        middle = np.array(maps[0].shape) // 2
        rows, columns = np.linspace(middle, (y, x), 12).astype(int).T
        path = np.c_[maps[0][rows, columns], maps[1][rows, columns]]
        steps = np.diff(path, axis=0)
        return bool(
            (steps @ (path[-1] - path[0]) < 0).any()
            or steps[-1] @ steps[0] < 0.3 * steps[0] @ steps[0]
        )

    def find_errors(scaler: Any, _: bytes) -> list[float]:
        errors = []
        for y in np.linspace(0, len(maps[0]) - 1, GRID).astype(int):
            for x in np.linspace(0, len(maps[0][0]) - 1, GRID).astype(int):
                want = np.array([maps[0][y, x], maps[1][y, x]]) + 0.5
                if (want >= 0).all() and (want <= size).all() and not has_folded(x, y):
                    got = scaler.emit("unmap-point", x + 0.5, y + 0.5)
                    at = [got.get_value(a) if got else np.inf for a in "xy"]
                    errors.append(float(np.abs(want - at).max()))
        return errors

    errors = play(size, find_errors, **settings)
    if len(errors) < GRID or max(errors) > MOST_PIXELS:
        raise tap.Failure(f"{settings}: {max(errors):.3f} px at {len(errors)} points")


def expect_refusal(cause: str, size: rig.Size = SIZE, **settings: object) -> None:
    try:
        play(size, lambda *_: None, **settings)
    except Refusal as refusal:
        if cause in str(refusal):
            return
        raise
    raise tap.Failure(f"{settings} is not refused")


def opencv_maps(camera: Any = K, view: Any = K, size: rig.Size = SIZE) -> Any:
    return cv2.initUndistortRectifyMap(camera, D, None, view, size, cv2.CV_32FC1)


def save(name: str, write: Callable[..., Any], *arrays: Any, **named: Any) -> Path:
    path = Path(scratch.name, name)
    write(path, *arrays, **named)
    return path


def check_archives() -> None:
    ragged = np.array([np.zeros(2), np.zeros(3)], object)
    for write in (np.savez, np.savez_compressed):
        path = save("a.npz", write, ret=0.3, mtx=K, dist=D[None], rvecs=ragged)
        expect_map(opencv_maps(), SIZE, lens_file=path)
    double = np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]]) @ K
    path = save(
        "b.npz",
        np.savez,
        camera_matrix=np.asfortranarray(double, ">f4"),
        D=D[:4],
        distortion_model="plumb_bob",
        image_size=np.multiply(SIZE, 2),
    )
    expect_map(opencv_maps(), SIZE, lens_file=path)
    view = cv2.getOptimalNewCameraMatrix(K, D, SIZE, 1)[0]
    path = save("c.npz", np.savez, mtx=K, dist=D, newcameramtx=view, roi=(1, 2, 3, 4))
    expect_map(opencv_maps(view=view), SIZE, lens_file=path)


def check_pickles() -> None:
    path = save("a.npz", np.savez, mtx=np.array({"K": K}), dist=D)
    expect_refusal("pickle", lens_file=path)
    for protocol in (0, 2, 5):
        path.write_bytes(pickle.dumps({"mtx": K, "dist": D}, protocol))
        expect_refusal("pickle", lens_file=path)


def check_bomb() -> None:
    path = Path(scratch.name, "bomb.npz")
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("mtx.npy", "w", force_zip64=True) as member,
    ):
        for _ in range(256):
            member.write(bytes(1 << 20))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    expect_refusal("unpacks to more than the limit of 16 MiB", lens_file=path)
    if resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before > 64 << 10:
        raise tap.Failure("the archive was unpacked")


def check_sizes() -> None:
    path = save("a.npz", np.savez, mtx=K, dist=D)
    half = np.array([[0.5, 0, -0.25], [0, 0.5, -0.25], [0, 0, 1]]) @ K
    for size in ((1296, 972), (324, 243)):
        expect_refusal("set lens-size", size, lens_file=path)
    maps = opencv_maps(half, half, (324, 243))
    expect_map(maps, (324, 243), lens_file=path, lens_size="<648,486>")
    path = save("b.npz", np.savez, mtx=K, dist=D, image_size=(1296, 972))
    expect_map(opencv_maps(), SIZE, lens_file=path, lens_size="<648,486>")
    expect_refusal("lens-size takes", lens_file=path, lens_size="<648>")
    path.write_text("[LEFT_CAM_2K]\nfx=1400\nfy=1400\ncx=1100\ncy=620\nk1=0\n")
    expect_refusal("set lens-camera", (1280, 720), lens_file=path)


def check_map_forms() -> None:
    x, y = maps = opencv_maps(size=(64, 48))
    for path in (
        save("a.npy", np.save, np.dstack(maps).astype(np.float64)),
        save("b.npy", np.save, np.stack(maps)),
        save("c.npy", np.save, np.asfortranarray(np.stack(maps), ">f8")),
        save("d.npz", np.savez, map_y=y, map_x=x, K=K),
        save("e.npz", np.savez_compressed, x, y.astype(np.float64)),
        save("f.npz", np.savez, np.dstack(maps)),
    ):
        expect_map(maps, SIZE, map_file=path)
    x_file, y_file = save("x.npy", np.save, x), save("y.npy", np.save, y)
    expect_map(maps, SIZE, map_file=x_file, map_y_file=y_file)
    expect_refusal("set map-y-file", map_file=x_file)
    expect_refusal("needs map-file", map_y_file=y_file)
    expect_refusal("has both", map_file=path, map_y_file=y_file)
    expect_refusal("64x47", map_file=x_file, map_y_file=save("z.npy", np.save, y[1:]))
    expect_refusal("no map_x", map_file=save("g.npz", np.savez, a=x, b=y))


def fit_rational(seed: int) -> tuple[Any, Any]:
    """Calibrates the lens K, D from noisy corners, with eight coefficients."""
    rand = np.random.default_rng(seed)
    board = np.array([(x - 4, y - 2.5, 0) for y in range(6) for x in range(9)], "f4")
    views: list[Any] = []
    while len(views) < 8:
        place = rand.uniform((-4, -3, 12), (4, 3, 20))
        points = cv2.projectPoints(board, rand.normal(0, 0.3, 3), place, K, D)[0]
        if (points > 0).all() and (points < SIZE).all():
            views.append(np.float32(points + rand.normal(0, 0.3, points.shape)))
    fit = cv2.calibrateCamera(
        [board] * 8, views, SIZE, None, None, flags=cv2.CALIB_RATIONAL_MODEL
    )
    return fit[1], fit[2].ravel()[:8]


def check_rational_fits() -> None:
    """OpenCV's map is wrong where it leaves the frame, or the true lens's."""
    losses = []
    for seed in range(5 if rig.QUICK else 100):
        camera, distortion = fit_rational(seed)
        path = save("fit.npz", np.savez, mtx=camera, dist=distortion)
        frame = play(SIZE, lambda _, data: data, lens_file=path)
        theirs = np.dstack(
            cv2.initUndistortRectifyMap(camera, distortion, None, camera, SIZE, 5)
        )
        right = ((theirs > 0) & (theirs < np.subtract(SIZE, 1))).all(2)
        right &= np.abs(theirs - np.dstack(opencv_maps(camera, camera))).max(2) < 20
        lost = np.frombuffer(frame, np.uint8).reshape(right.shape) == 0
        losses.append(lost.mean() - 1 + right.mean())
    tap.note(f"the worst of {len(losses)} fits loses {max(losses):.2%} more")
    if max(losses) > 0.01:
        raise tap.Failure(f"so does seed {np.argmax(losses)}")


def folder_in(variable: str) -> Path:
    if variable not in os.environ:
        raise tap.Skip(f"{variable} names no folder")
    return Path(os.environ[variable])


def check_real_camera(path: Path, index: int, values: dict[str, Any]) -> None:
    shift = 0.5 if "COLMAP" in values.get("note", "") else 0
    cx, cy = values["cx"] - shift, values["cy"] - shift
    camera = np.array(
        [[values["fx"], values["skew"], cx], [0, values["fy"], cy], [0, 0, 1]]
    )
    size = values["width"] or round(2 * cx), values["height"] or round(2 * cy)
    turn = np.reshape(values.get("R", np.eye(3)), (3, 3))
    view = np.reshape(values.get("P", camera), (3, -1))[:, :3]
    distortion = np.array(values["coefficients"] + [0] * 14)
    fisheye = values["model"] == "fisheye"
    maps = (cv2.fisheye if fisheye else cv2).initUndistortRectifyMap(
        camera, distortion[: 4 if fisheye else 14], turn, view, size, cv2.CV_32FC1
    )
    unmarked = "nothing in the file says" in values.get("note", "")
    model = "fisheye" if unmarked else "auto"
    expect_map(maps, size, lens_file=path, lens_camera=index, lens_model=model)


def check_real_files() -> None:
    folder = folder_in("CTS_CALIBRATIONS")
    faults = []
    for name, entry in json.loads((folder / "expected.json").read_text()).items():
        if not entry["cameras"]:
            expect_refusal("not supported", lens_file=folder / name)
        for index, values in enumerate(entry["cameras"]):
            try:
                check_real_camera(folder / name, index, values)
            except tap.Failure as failure:
                faults.append(str(failure))
    if faults:
        raise tap.Failure("\n".join(faults))


def check_profiles() -> None:
    paths = sorted(folder_in("CTS_LENS_PROFILES").rglob("*.json"))
    causes: Counter[str] = Counter()
    for path in paths:
        try:
            play((16, 16), lambda *_: None, lens_file=path, lens_size="<16,16>")
        except Refusal as refusal:
            causes[re.sub(r'.*json: |line \d+: |".*', "", str(refusal))] += 1
    tap.note(f"{causes.total()} of {len(paths)} are refused: {dict(causes)}")
    if causes.total() > 0.02 * len(paths) or not paths:
        raise tap.Failure("that is over 2%")


if __name__ == "__main__":
    Gst.init([])
    tap.run(
        {
            "/archives": check_archives,
            "/pickles": check_pickles,
            "/bomb": check_bomb,
            "/sizes": check_sizes,
            "/map-forms": check_map_forms,
            "/rational-fits": check_rational_fits,
            "/real-files": check_real_files,
            "/profiles": check_profiles,
        }
    )
