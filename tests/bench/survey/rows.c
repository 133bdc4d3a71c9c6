/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The jobs that every survey starts with. */
#include "survey.h"

/* clang-format off */
const char *const survey_rows[] = {
  "scale: NV12 3840x2160 > NV12 1920x1080",
  "scale: NV12 3840x2160 > NV12 2560x1440",
  "scale: NV12 3840x2160 > NV12 1280x720",
  "scale: NV12 3840x2160 > NV12 640x360",
  "scale: NV12 3840x2160 > NV12 320x180",
  "scale: NV12 3840x2160 > NV12 160x90",
  "scale: NV12 1920x1080 > NV12 1280x720",
  "scale: NV12 1920x1080 > NV12 640x360",
  "scale: NV12 1920x1080 > NV12 3840x2160",
  "scale: NV12 1280x720 > NV12 1920x1080",
  "scale: NV12 7680x4320 > NV12 3840x2160",
  "scale: NV12 7680x4320 > NV12 1920x1080",
  "scale: NV12 2688x1520 > NV12 704x400",
  "scale: NV12 1920x1080 > NV12 1080x1920",
  "format: P010_10LE 3840x2160 > P010_10LE 1920x1080",
  "format: P010_10LE 3840x2160 > NV12 1920x1080",
  "format: I420 3840x2160 > NV12 1920x1080",
  "format: I420_10LE 3840x2160 > P010_10LE 1920x1080",
  "format: I422_10LE 3840x2160 > NV12 1920x1080",
  "format: UYVY 3840x2160 > NV12 1920x1080",
  "format: YUY2 3840x2160 > RGBP 1920x1080",
  "format: Y444 3840x2160 > NV12 1920x1080",
  "format: Y444_16LE 3840x2160 > P010_10LE 1920x1080",
  "format: NV12 3840x2160 > RGBA 1920x1080",
  "format: NV12 3840x2160 > BGR 1920x1080",
  "format: NV12 3840x2160 > RGBP 1920x1080",
  "format: P010_10LE 3840x2160 > RGBA 1920x1080",
  "format: BGRx 3840x2160 > NV12 1920x1080",
  "format: BGRA 3840x2160 > NV12 1920x1080",
  "format: RGBA 3840x2160 > RGBA 1920x1080",
  "format: RGBx 3840x2160 > RGBx 1920x1080",
  "format: BGR 3840x2160 > NV12 1920x1080",
  "format: RGB 3840x2160 > RGB 1920x1080",
  "format: RGB10A2_LE 3840x2160 > P010_10LE 1920x1080",
  "convert: NV12 3840x2160 > RGBA 3840x2160",
  "convert: NV12 3840x2160 > I420 3840x2160",
  "convert: NV12 3840x2160 > BGR 3840x2160",
  "convert: BGRx 3840x2160 > NV12 3840x2160",
  "convert: BGRA 3840x2160 > NV12 3840x2160",
  "convert: P010_10LE 3840x2160 > NV12 3840x2160",
  "convert: NV12 3840x2160 > P010_10LE 3840x2160",
  "convert: UYVY 3840x2160 > NV12 3840x2160",
  "convert: RGBA 3840x2160 > BGRA 3840x2160",
  "convert: BGR 3840x2160 > NV12 3840x2160",
  "convert: P010_10LE 3840x2160 > RGB10A2_LE 3840x2160",
  "format: P010_10LE 3840x2160 > NV12 640x360",
  "format: RGBx 3840x2160 > RGBx 320x180",
  "format: NV12 3840x2160 > RGBP 224x224",
  "format: NV12 1920x1080 > RGBP 640x640",
  ("format: NV12 1920x1080,colorimetry=bt709 > NV12 "
      "1280x720,colorimetry=bt601"),
  ("colour: P010_10LE 3840x2160,colorimetry=bt2100-pq > NV12 "
      "1920x1080,colorimetry=bt709"),
  ("colour: P010_10LE 3840x2160,colorimetry=bt2100-hlg > NV12 "
      "3840x2160,colorimetry=bt709"),
  "colour: NV12 3840x2160 > NV12 1920x1080 lut-file=look.cube",
  "colour: P010_10LE 3840x2160 > NV12 1920x1080 lut-file=look.cube",
  "colour: NV12 3840x2160 > NV12 3840x2160 lut-file=look.cube",
  "light: NV12 3840x2160 > NV12 1920x1080 linear-light=true",
  "light: RGBx 3840x2160 > RGBx 1920x1080 linear-light=true",
  "sampler: NV12 3840x2160 > NV12 1920x1080 filter-mode=point",
  ("sampler: NV12 3840x2160 > NV12 1920x1080 filter-mode=linear "
      "antialias=false"),
  "sampler: NV12 3840x2160 > NV12 1920x1080 filter-mode=cubic",
  "sampler: NV12 3840x2160 > NV12 1920x1080 filter-mode=area",
  "sampler: NV12 3840x2160 > NV12 1920x1080 address-mode=wrap",
  "sampler: NV12 3840x2160 > NV12 1920x1080 address-mode=mirror",
  "sampler: NV12 3840x2160 > NV12 1920x1080 address-mode=border",
  "sampler: NV12 3840x2160 > NV12 1920x1080 read-mode=normalized-float",
  "sampler: NV12 3840x2160 > NV12 1920x1080 read-mode=element-type",
  "sampler: NV12 3840x2160 > NV12 1920x1080 zoom=1.7 pan-x=3.3",
  "warp: NV12 3840x2160 > NV12 3840x2160 rotation=3",
  "warp: NV12 3840x2160 > NV12 3840x2160 rotation=30",
  ("warp: NV12 3840x2160 > NV12 3840x2160 rotation=30 filter-mode=linear "
      "antialias=false"),
  "warp: NV12 3840x2160 > NV12 1920x1080 rotation=3",
  "warp: NV12 3840x2160 > NV12 640x360 rotation=30",
  "warp: NV12 3840x2160 > NV12 3840x2160 lens-file=lens.yaml",
  "warp: NV12 3840x2160 > NV12 1920x1080 lens-file=lens.yaml",
  "warp: NV12 3840x2160 > NV12 640x360 lens-file=lens.yaml",
  "warp: P010_10LE 3840x2160 > P010_10LE 3840x2160 lens-file=lens.yaml",
  "warp: RGBx 3840x2160 > RGBx 3840x2160 lens-file=lens.yaml",
  ("warp: NV12 3840x2160 > NV12 1920x1080 input-projection=fisheye "
      "input-pitch=-90 pitch=-30"),
  "warp: NV12 3840x2160 > RGBP 640x640 lens-file=lens.yaml",
  "warp: NV12 7680x3840 > NV12 1920x1080 input-projection=equirect yaw=40",
  "warp: NV12 3840x2160 > NV12 1920x1080 input-projection=eac yaw=40",
  "warp: NV12 5760x3840 > NV12 1920x1080 input-projection=cubemap yaw=40",
  ("warp: NV12 2160x2160 > NV12 1920x1080 input-projection=equisolid "
      "input-pitch=-90 pitch=-30"),
  ("extreme: NV12 3840x2160 > NV12 3840x1920 input-projection=eac "
      "output-projection=equirect"),
  ("extreme: NV12 3840x2160 > NV12 1920x960 input-projection=eac "
      "output-projection=equirect"),
  ("extreme: NV12 3840x1920 > NV12 2048x2048 input-projection=equirect "
      "output-projection=fisheye"),
  ("extreme: NV12 2160x2160 > NV12 3840x720 input-projection=fisheye "
      "input-pitch=-90 output-projection=equirect bottom-angle=-70"),
  ("extreme: NV12 3840x2160 > NV12 3840x2160 "
      "dest-corners=<300,100,3500,300,3700,1900,100,2100>"),
  "extreme: NV12 3840x2160 > NV12 3840x2160 rotation=3 filter-mode=lanczos",
  ("extreme: NV12 3840x2160 > NV12 3840x1920 input-projection=dual-fisheye "
      "input-fov=195 output-projection=equirect"),
  ("extreme: NV12 7680x3840 > NV12 1920x1080 input-projection=equirect "
      "pitch=-90"),
  ("extreme: NV12 7680x3840 > NV12 1920x1080 input-projection=equirect "
      "output-projection=stereographic pitch=-90 fov=270"),
  ("extreme: NV12 1920x1080 > NV12 1920x1080 "
      "matrix=<50,0,-48000,0,0,-160000,0,1,-100> matrix-inverse=true "
      "address-mode=wrap"),
  SURVEY_LADDER,
  NULL,
};
/* clang-format on */
