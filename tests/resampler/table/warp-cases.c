/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows for warps, lenses and projections. */
#include "cases.h"

#include "words.h"

#define FIXED_FILTERS \
  " antialias=false filter-mode=point|linear|cubic|mitchell|lanczos"
#define WIDE_FILTERS " filter-mode=linear|cubic|mitchell|lanczos|area"
#define HORIZON " matrix-inverse=true matrix=<1,0,0,0,1,0,0,-0.01,1>"
#define MASK \
  " src-corners=<9.3,7.1,30.2,9.4,32.6,24.7,7.4,22.9>" \
  " dest-corners=<10.2,8.3,33.1,6.4,35.3,29.2,8.6,30.4>"
#define SQUARE_MASK \
  " src-corners=<8,6,28,6,28,22,8,22> dest-corners=<7,5,32,5,32,26,7,26>"
/* Its horizon crosses the output near row 17; the second is mirrored. */
#define STEEP " dest-corners=<19,22,27,23,44,45,3,43>|<27,23,19,22,3,43,44,45>"
#define VIEW_FORMATS "NV12|I420|P010_10LE|RGBx|RGBA"
#define ANGLES " yaw=25 pitch=-12 roll=8"

/* clang-format off */
const Case warp_cases[] = {
  { "warp-formats", EVERY_RESAMPLER_FORMAT " 37x29 -> 41x27" KEYSTONE FIXED_FILTERS BLUE,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "warp-formats", EVERY_RESAMPLER_FORMAT " 29x21 -> 41x27 zoom=1.2 rotation=-25 " EVERY_FILTER,
    PATTERN_SCENE, CASE_SWEEP, NULL },
  { "warp-formats", "NV12|Y42B 37x25 " SITES " -> 35x27 " SITES " rotation=33 "
    "antialias=false address-mode=auto|wrap", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "warp-formats", "NV12|I420_10LE|RGBA 1x1|2x1|3x3 -> 1x1|7x9 rotation=33 antialias=false "
    "address-mode=" ADDRESSES, PATTERN_NOISE, CASE_SWEEP, NULL },

  { "warp-kernels", "NV12|I420|Y444|GRAY8|BGRx 131x70 -> 129x67" KEYSTONE
    " antialias=false filter-mode=linear|cubic", PATTERN_NOISE, 0, NULL },
  { "warp-kernels", "NV12|P010_10LE|RGBx 131x70 -> 65x41 rotation=30",
    PATTERN_SCENE, 0, NULL },
  { "warp-kernels", "RGBA|P016_LE 67x45 -> 63x33 rotation=30 antialias=false "
    "filter-mode=linear|cubic", PATTERN_EXTREMES, 0, NULL },
  { "warp-kernels", "GRAY8|GRAY16_LE 4000x24 -> 3900x16 antialias=false "
    "matrix=<0.99,0.2,-20,0.002,1,-7,0.000003,0,1> filter-mode=point|cubic",
    PATTERN_NOISE, CASE_SWEEP, NULL },

  { "warp-samplers", "NV12 23x17 -> 36x26 zoom=0.7 rotation=27 crop-left=0|2.5" BLUE
    FIXED_FILTERS READ_MODES " address-mode=" ADDRESSES, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "warp-samplers", "I420_10LE|BGRx 13x11 -> 36x30 zoom=0.55 rotation=-50" BLUE
    " filter-mode=linear|cubic|area address-mode=" ADDRESSES " address-mode-y=" ADDRESSES,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "warp-samplers", "NV12|RGBA 37x29 -> 41x27" KEYSTONE " filter-mode=linear antialias=false "
    "read-mode=element-type address-mode=" ADDRESSES, PATTERN_NOISE, CASE_SWEEP, NULL },
  /* Wide enough for the CPU to take whole rows from bytes to bytes. */
  { "warp-samplers", "NV12|I420|RGBx|GBR 300x60 -> 270x40 zoom=1.3 rotation=4 filter-mode=linear "
    "antialias=false", PATTERN_NOISE, 0, NULL },
  { "warp-alpha", "RGBA|ABGR 27x21 -> 33x29 rotation=17" FIXED_FILTERS
    " address-mode=auto|border border-color=0x00c08040|0x80c08040",
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "warp-alpha", "RGBA 40x30 -> 56x42 rotation=17 border-color=0 " EVERY_FILTER,
    PATTERN_STROKES, 0, NULL },
  { "warp-alpha", "BGRA 60x44 -> 30x26 rotation=17 border-color=0x00c08040 "
    "filter-mode=linear|cubic|area", PATTERN_SCENE, CASE_SWEEP, NULL },

  { "warp-reduction", EVERY_RESAMPLER_FORMAT " 67x45 -> 28x22 rotation=30" BLUE,
    PATTERN_SCENE, CASE_SWEEP, NULL },
  { "warp-reduction", "NV12 60x44 -> 30x24 dest-corners=<9,3,22,4,28,21,1,23>" BLUE
    WIDE_FILTERS " address-mode=" ADDRESSES, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "warp-reduction", "GRAY8|GRAY16_LE 90x30 -> 24x40 fit=stretch rotation=35"
    WIDE_FILTERS READ_MODES, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "warp-reduction", "GRAY8 400x300 -> 16x12 rotation=30 address-mode=mirror "
    "filter-mode=linear|cubic|area", PATTERN_SCENE, CASE_SWEEP, NULL },
  { "warp-reduction", "NV12|RGB 60x44 -> 48x40 rotation=10 zoom=0.2 fit=contain|stretch address-mode=clamp"
    WIDE_FILTERS, PATTERN_SCENE, CASE_SWEEP, NULL },
  /* From 4 times on, the warp reads a reduced copy. */
  { "reduced-copies", "NV12|RGB|P010_10LE|GRAY16_LE 202x152 left|center -> NV12|RGBA|YUY2 12x9 rotation=30" BLUE
    " address-mode=" ADDRESSES, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "reduced-copies", "I420 402x302 -> 26x20 rotation=-10 zoom=1|0.7 crop-left=0|31 crop-top=6|6.5"
    " address-mode=" ADDRESSES " filter-mode=linear", PATTERN_SCENE, CASE_SWEEP, NULL },
  { "reduced-copies", "I420 202x152 -> 14x10 rotation=-10 zoom=0.7 crop-left=31 crop-top=6.5"
    " address-mode=" ADDRESSES " filter-mode=lanczos", PATTERN_SCENE, CASE_SWEEP, NULL },
  { "reduced-copies", "NV12 400x300 -> NV12|RGB 24x18 rotation=30 linear-light=true|false" READ_MODES,
    PATTERN_SCENE, CASE_SWEEP, NULL },
  { "reduced-copies", "NV12|YUY2|RGBA|GBRA|RGB10A2_LE 161x121 left -> 34x26|18x14 rotation=20 zoom=0.8" BLUE
    " filter-mode=cubic|area address-mode=" ADDRESSES, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "reduced-copies", "NV12 1440x720 -> 16x12 input-projection=equirect yaw=170 pitch=0|-80",
    PATTERN_SCENE, CASE_SWEEP, NULL },
  { "reduced-copies", EVERY_RESAMPLER_FORMAT " 160x120 -> 9x7 rotation=30 address-mode=clamp",
    PATTERN_FLAT, CASE_SWEEP, NULL },
  /* Each of these shows a rim or a horizon. */
  { "reduced-copies", "NV12 480x240 -> 12x20 input-projection=equirect output-projection=fisheye "
    "pitch=-90|-40|0 fov=236" BLUE, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "reduced-copies", "NV12 400x400 -> 20x14 input-projection=fisheye|equisolid fov=120 yaw=0|60" BLUE,
    PATTERN_SCENE, CASE_SWEEP, NULL },
  { "reduced-copies", "GRAY8 384x288 -> 24x18 lens-file=folding|folding-fisheye" BLUE, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "reduced-copies", "NV12 400x300 -> 24x18 matrix-inverse=true matrix=<9,0,90,0,9,30,0,-0.09,1>" BLUE,
    PATTERN_SCENE, CASE_SWEEP, NULL },
  { "far-borders", "NV12|RGBA 48x40 -> NV12|RGBA 330x290 zoom=0.12|0.2 rotation=33 border-color=0x803080c0 "
    "address-mode=border filter-mode=linear|lanczos", PATTERN_SCENE, CASE_SWEEP, NULL },
  /* A floor that ends before its horizon, and one that is never reached. Kernels there are huge, and all border. */
  { "far-borders", "NV12|RGBA 96x64 -> NV12|RGBA 160x90 matrix-inverse=true matrix=<90,48,-5760,0,64,-2000,0,1,30>" BLUE
    " address-mode=border|clamp|wrap address-mode-y=border filter-mode=cubic|area", PATTERN_SCENE, CASE_SWEEP, NULL },
  { "far-borders", "GRAY8 200x200 -> 640x360 matrix-inverse=true matrix=<270,100,-95400,0,200,-90900,0,1,-90> "
    "address-mode=border|clamp|wrap address-mode-y=border filter-mode=cubic|area", PATTERN_WHITE,
    CASE_SWEEP | CASE_NO_REFERENCE, LITERALS ({ 'Y', 0, 96, 639, 359, 0, 0, 0 }) },
  { "staged-copies", "RGB|BGR|GBRA 37x25 -> RGB|GBRA|NV12 41x23 rotation=20 crop-left=0|5.5" BLUE SHARP
    " address-mode=" ADDRESSES, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "staged-copies", EVERY_RESAMPLER_FORMAT " 37x25 left|center -> 41x23 rotation=20 crop-top=3" SHARP
    " read-mode=normalized-float", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "staged-copies", "GBRA|GBR|RGBP|GBR_10LE 37x25 -> GBRA|NV12|UYVY 61x43|30x14 crop-left=0|5.5" BLUE
    " address-mode=auto|wrap" READ_MODES, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "staged-copies", "BGRx|RGB|GBR_12LE|RGB10A2_LE|VUYA 37x25 -> NV12|P010_10LE|I422_12LE|GRAY8 61x43 rotation=0|20"
    " crop-left=0|5.5 dither=true|false" BLUE SHARP, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "staged-copies", "BGRx|GBR_10LE|Y444 37x25 -> NV12|I420_10LE|GRAY8 61x43 bt601 rotation=0|20 address-mode=clamp",
    PATTERN_FLAT, CASE_SWEEP, NULL },
  { "warp-flat", EVERY_RESAMPLER_FORMAT " 40x30 -> 13x9 rotation=30 address-mode=clamp "
    "filter-mode=linear|cubic|area", PATTERN_FLAT, CASE_SWEEP, NULL },
  { "warp-flat", "NV12 64x48 -> 40x30 address-mode=clamp filter-mode=cubic|lanczos matrix-inverse=true "
    "matrix=<2,1.5,9e8,0.1,3,-7e8>|<2,0.1,5e7,-0.1,2,10>", PATTERN_FLAT, CASE_NO_REFERENCE | CASE_FLAT, NULL },
  { "warp-flat", "GRAY8 64x64 -> 24x20 src-corners=<28,8,36,8,56,56,8,56> " EVERY_FILTER,
    PATTERN_WHITE, CASE_SWEEP, LITERALS ({ 'Y', 0, 0, 23, 19, 255, 0, 0 }) },
  { "warp-flat", "P016_LE 40x30 -> 16x16 zoom=0.01 rotation=30 address-mode=wrap"
    WIDE_FILTERS, PATTERN_WHITE, CASE_SWEEP | CASE_NO_REFERENCE,
    LITERALS ({ 'Y', 0, 0, 15, 15, 65535, 0, 0 }, { 'V', 0, 0, 7, 7, 65535, 0, 0 }) },

  /* The most that each way of weighing lets a kernel lean, and more. */
  { "warp-photograph", "GRAY8 512x512 -> 200x200 address-mode=clamp filter-mode=linear|cubic matrix-inverse=true "
    "matrix=<1.066,.066,80,.066,1.066,60>|<1.11,.11,80,.11,1.11,60>|<1.38,.38,40,.38,1.38,20>|<1.5,.5,0,.5,1.5,0>",
    PATTERN_SCENE, CASE_PHOTOGRAPH | CASE_SWEEP, NULL },
  { "warp-photograph", "NV12 " RECEDING " rotation=0|25",
    PATTERN_SCENE, CASE_PHOTOGRAPH | CASE_SWEEP, NULL },
  { "warp-photograph", "GRAY8 320x320 -> 100x100 rotation=30" WIDE_FILTERS,
    PATTERN_SCENE, CASE_PHOTOGRAPH | CASE_SWEEP, NULL },
  { "warp-photograph", "GRAY8 512x512 -> 20x20|120x30 fit=stretch rotation=4|40",
    PATTERN_SCENE, CASE_PHOTOGRAPH | CASE_SWEEP, NULL },

  { "masks", "NV12|RGBA 40x32 -> 43x37" MASK BLUE FIXED_FILTERS " address-mode=" ADDRESSES,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "masks", "I420|BGRx 40x32 -> 43x37" SQUARE_MASK BLUE " rotation=0|15 "
    "filter-mode=linear|cubic address-mode=" ADDRESSES, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "masks", "NV12 40x32 -> 30x26 normalized-coords=true video-direction=" DIRECTIONS
    " src-corners=<0.2,0.25,0.8,0.2,0.75,0.8,0.25,0.7> zoom=0.6|1.1",
    PATTERN_SCENE, CASE_SWEEP, NULL },

  /* Row 100 lies on the horizon. */
  { "horizons", "GRAY8 200x200 ->" HORIZON " " EVERY_FILTER ANTIALIAS
    " address-mode=auto|wrap|border border-color=0xff000000", PATTERN_WHITE,
    CASE_SWEEP | CASE_NO_REFERENCE, LITERALS ({ 'Y', 0, 100, 199, 199, 0, 0, 0 },
        { 'Y', 10, 10, 80, 40, 255, 0, 0 }) },
  { "horizons", "NV12 200x200 ->" HORIZON " antialias=false address-mode=border",
    PATTERN_NOISE, CASE_SWEEP, NULL },
  /* Nothing of the picture may show along a horizon that lies far from it. */
  { "horizons", "GRAY8 200x200 ->" HORIZON " pan-y=0.1|0.3|0.7 rotation=0|2" ANTIALIAS,
    PATTERN_WHITE, CASE_SWEEP | CASE_NO_REFERENCE,
    LITERALS ({ 'Y', 0, 80, 199, 199, 0, 0, 0 }) },
  { "horizons", "NV12 320x180 -> 120x160 matrix=" ROAD "|" NEGATED_ROAD,
    PATTERN_SCENE, CASE_SWEEP, NULL },
  { "horizons", "GRAY8 40x30 -> 48x48 antialias=false filter-mode=point" STEEP,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  /* The distance to an edge is the true one, though the scale changes fast. */
  { "steep-edges", "NV12 200x200 ->" HORIZON " antialias=false", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "steep-edges", "GRAY8 40x30 -> 48x48 antialias=false" STEEP, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "steep-edges", "GRAY8 40x30 -> 48x48 pan-y=0|0.3|0.6" STEEP, PATTERN_WHITE,
    CASE_SWEEP | CASE_NO_REFERENCE, LITERALS ({ 'Y', 0, 0, 47, 20, 0, 0, 0 }) },
  { "far-sides", "GRAY8 " RECEDING " filter-mode=auto|linear|lanczos", PATTERN_CHECKERBOARD,
    CASE_SWEEP | CASE_NO_REFERENCE, LITERALS ({ 'Y', 116, 2, 139, 11, 125, 0, 5 }) },
  { "far-sides", "GRAY8 64x64 -> 200x200" HORIZON " address-mode=wrap|mirror "
    "filter-mode=auto|linear", PATTERN_CHECKERBOARD, CASE_SWEEP | CASE_NO_REFERENCE,
    LITERALS ({ 'Y', 0, 85, 199, 99, 119, 0, 17 }) },

  { "random-maps", "antialias=false filter-mode=point|linear|cubic|mitchell|lanczos"
    READ_MODES " address-mode=" ADDRESSES " address-mode-y=same|same|" ADDRESSES,
    PATTERN_NOISE, CASE_SWEEP | CASE_RANDOM_MAPS, NULL },
  { "random-antialiased-maps", "filter-mode=auto|linear|cubic|mitchell|lanczos|area"
    READ_MODES " address-mode=" ADDRESSES " address-mode-y=same|same|" ADDRESSES,
    PATTERN_SCENE, CASE_SWEEP | CASE_RANDOM_MAPS, NULL },

  { "lenses", "NV12|RGBx 64x48 -> " EVERY_LENS BLUE ONE_FETCH, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "lenses", VIEW_FORMATS " 64x48 -> 40x30 lens-file=tilted|fisheye-stereo" BLUE ANTIALIAS,
    PATTERN_SCENE, CASE_SWEEP, NULL },
  { "lenses", "GRAY8 96x72 -> 40x30 " UNFOLDED_LENSES "|folding|folding-fisheye", PATTERN_SCENE, CASE_SWEEP, NULL },
  { "lenses", "GRAY8 32x24 -> lens-file=rational " EVERY_FILTER ANTIALIAS,
    PATTERN_SCENE, CASE_SWEEP, NULL },
  { "lenses", "NV12 32x24 -> RGBA|P010_10LE lens-file=rational" BLUE ANTIALIAS, PATTERN_SCENE, 0, NULL },
  { "lenses", "GRAY8 64x48 -> 40x30 lens-file=stereo|fisheye fov=120 yaw=15 pitch=-8 roll=5 "
    EVERY_OUTPUT SHARP, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "lens-folds-back", "GRAY8 64x48 -> lens-file=folding|folding-fisheye address-mode=auto|wrap|clamp"
    ANTIALIAS, PATTERN_WHITE, CASE_SWEEP, LITERALS ({ 'Y', 0, 0, 6, 47, 0, 0, 0 },
        { 'Y', 57, 0, 63, 47, 0, 0, 0 }, { 'Y', 0, 0, 13, 5, 0, 0, 0 },
        { 'Y', 17, 9, 46, 38, 255, 0, 0 }) },
  { "lens-balance", "GRAY8 64x48 -> lens-balance=0 " EVERY_LENS, PATTERN_WHITE,
    CASE_SWEEP | CASE_NO_REFERENCE, LITERALS ({ 'Y', 0, 0, 63, 47, 255, 0, 0 }) },
  { "placed-lenses", "NV12 40x30 window:32x24+6+4 -> 44x26 lens-file=rational crop-left=0|7 "
    "video-direction=identity|90r address-mode=" ADDRESSES BLUE SHARP, PATTERN_NOISE, CASE_SWEEP, NULL },
  /* Whole tiles are bars. */
  { "placed-lenses", "NV12|RGBA 128x96 -> 50x90|210x100 lens-file=rational rotation=0|20 "
    "address-mode=auto|border" BLUE, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "placed-lenses", "RGBA 32x24 -> 30x30 lens-file=fisheye zoom=0.7|1.4 rotation=0|20 fit=contain|cover"
    BLUE, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "placed-lenses", "I420 64x48 -> 43x37 lens-file=barrel address-mode=auto|mirror" MASK BLUE ANTIALIAS,
    PATTERN_SCENE, CASE_SWEEP, NULL },
  { "placed-lenses", "RGBx 32x24 -> lens-file=stereo" KEYSTONE BLUE ANTIALIAS,
    PATTERN_SCENE, CASE_SWEEP, NULL },

  { "map-files", VIEW_FORMATS " 64x48 -> 40x32 map-file=holes" BLUE ANTIALIAS,
    PATTERN_SCENE, CASE_SWEEP, NULL },
  { "map-files", "GRAY8 72x52 window:64x48+6+4 -> 56x38 map-file=waves|jump crop-top=9 "
    "video-direction=identity|90l address-mode=auto|mirror|border" BLUE SHARP,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "map-files", "NV12 64x48 -> BGRx 20x16 map-file=waves|jump", PATTERN_SCENE, 0, NULL },
  /* Neither the position nor the footprint may reach across. */
  { "map-jumps", "GRAY8 64x48 -> 40x32 map-file=jump" ANTIALIAS, PATTERN_LUMA_RAMP, 0,
    LITERALS ({ 'Y', 1, 0, 19, 31, 0, 1, 0 }, { 'Y', 20, 0, 38, 31, 24, 1, 0 }) },
  { "map-jumps", "GRAY8 64x48 -> 160x128 map-file=jump" ANTIALIAS, PATTERN_LUMA_RAMP,
    CASE_SWEEP | CASE_NO_REFERENCE,
    LITERALS ({ 'Y', 76, 0, 79, 127, 18, 0, 2 }, { 'Y', 80, 0, 83, 127, 43, 0, 2 }) },

  { "projections", "NV12 64x32 -> 36x22 input-projection=flat|equirect|fisheye|dual-fisheye|equisolid|cubemap|eac "
    EVERY_OUTPUT ANGLES BLUE ANTIALIAS, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "projections", "GRAY8 64x32 -> 36x22 input-projection=flat|equirect|fisheye|dual-fisheye|equisolid "
    "input-fov=150 fov=130 input-yaw=20 input-pitch=-15 input-roll=40 " EVERY_OUTPUT ANGLES BLUE SHARP,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "projections", "NV12 64x32 -> RGBA 30x20 input-projection=equirect|fisheye" ANGLES BLUE,
    PATTERN_SCENE, 0, NULL },
  { "placed-projections", "RGBx|Y444 56x69 -> 40x33 input-projection=cubemap|equirect yaw=-53 pitch=-20 zoom=0.7 pan-x=6.2 "
    "filter-mode=area address-mode=clamp", PATTERN_SCENE, CASE_SWEEP, NULL },
  { "placed-projections", "I420 72x40 -> 36x22 input-projection=equirect|fisheye crop-left=8 crop-top=8 "
    "video-direction=identity|90r zoom=0.7|1.2 address-mode=auto|wrap|border" ANGLES BLUE SHARP,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "placed-projections", "RGBx 64x32 -> 43x37 input-projection=equirect|fisheye" MASK ANGLES BLUE
    ANTIALIAS, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "seam-and-poles", VIEW_FORMATS " 64x32 -> 24x20 input-projection=equirect yaw=180 pitch=0|88|-90"
    ANTIALIAS, PATTERN_FLAT, CASE_SWEEP | CASE_NO_REFERENCE | CASE_FLAT, NULL },
  { "seam-and-poles", "GRAY8 64x32 -> 24x20 input-projection=equirect|dual-fisheye yaw=180|90 "
    "pitch=0|90 address-mode=auto|border filter-mode=auto|linear", PATTERN_GREY,
    CASE_SWEEP | CASE_NO_REFERENCE, LITERALS ({ 'Y', 0, 0, 23, 19, 128, 0, 0 }) },
  { "seam-and-poles", VIEW_FORMATS " 64x32 -> 24x20 input-projection=equirect yaw=178 pitch=3|86|-87 "
    "fov=50 filter-mode=linear|cubic" SHARP, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "seam-and-poles", "NV12 128x64 -> 24x20 input-projection=equirect yaw=178 pitch=3|86|-87",
    PATTERN_SCENE, CASE_SWEEP, NULL },
  { "dual-fisheye", VIEW_FORMATS " 96x48 -> 30x20 input-projection=dual-fisheye input-fov=200 "
    "yaw=85 pitch=30" ANTIALIAS, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "dual-fisheye", "NV12 80x40 -> 38x29 input-projection=dual-fisheye yaw=85|-56 pitch=15|48 "
    "address-mode=wrap|mirror|border", PATTERN_SCENE, CASE_SWEEP, NULL },
  { "dual-fisheye", "GRAY8 96x48 -> 64x32 input-projection=dual-fisheye input-fov=180|195|220 "
    "output-projection=equirect", PATTERN_GREY, CASE_SWEEP | CASE_NO_REFERENCE,
    LITERALS ({ 'Y', 0, 0, 63, 31, 128, 0, 0 }) },
  { "rim-colors", "Y444|RGBA 64x48 -> 40x24 input-projection=fisheye|dual-fisheye output-projection=equirect "
    "yaw=-60 pitch=35 lut-file=3d linear-light=false|true" BLUE, PATTERN_SCENE, CASE_SWEEP, NULL },
  /* A sample lies exactly on a wrapping seam, and a row exactly on a pole. */
  { "ties", "I420 102x59 -> RGBx 35x18 filter-mode=lanczos address-mode=wrap "
    "dest-corners=<2.7,1,32.3,2,35,18,0,17>", PATTERN_SCENE, 0, NULL },
  { "ties", "GRAY8 69x85 -> 38x22 input-projection=fisheye output-projection=equirect yaw=-80 pitch=-14 "
    "address-mode=border", PATTERN_SCENE, 0, NULL },
  { "circles", "NV12 64x40 -> 40x30 input-projection=fisheye|equisolid input-fov=200 "
    "input-circle=<30,22,15>|<35.5,18,27> output-projection=flat|fisheye" ANGLES BLUE ANTIALIAS,
    PATTERN_SCENE, CASE_SWEEP, NULL },
  { "circles", "GRAY8 96x48 -> 64x32 input-projection=dual-fisheye input-fov=210 output-projection=equirect "
    "input-circle=<23,25,22,73,23,21>|<24,24,26,71,24,25>" ANGLES ANTIALIAS, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "latitudes", "NV12 64x64 -> 96x20 input-projection=fisheye input-pitch=-90 top-angle=-5|20 "
    "bottom-angle=-70 output-projection=equirect|cylindrical" BLUE, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "cubes", VIEW_FORMATS " 100x62 -> 40x30 input-projection=cubemap|eac yaw=44|-130 pitch=36|-33 roll=7 "
    "fov=60" SHARP, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "cubes", VIEW_FORMATS " 100x62 -> 40x30 input-projection=cubemap|eac yaw=44|-130 pitch=36 fov=100",
    PATTERN_SCENE, CASE_SWEEP, NULL },
  { "cubes", "GRAY8 96x64 -> 100x50 input-projection=cubemap|eac output-projection=equirect "
    EVERY_FILTER ANGLES ANTIALIAS, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "cubes", "NV12 384x216 -> 96x48 input-projection=cubemap|eac output-projection=equirect "
    "filter-mode=auto|area" ANGLES, PATTERN_SCENE, CASE_SWEEP, NULL },
  /* Some taps are past the guard bands. */
  { "cubes", "NV12|RGBA|GBR|P010_10LE 600x400 -> NV12|RGBA 200x100 input-projection=cubemap|eac "
    "output-projection=equirect" ANGLES, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "cubes", "I420 101x67 -> 40x30 input-projection=cubemap|eac crop-left=5 crop-top=3 fov=120 "
    "address-mode=auto|wrap|border zoom=1|0.72" ANGLES BLUE SHARP, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "cubes", VIEW_FORMATS " 48x32 -> 64x32 input-projection=cubemap|eac output-projection=equirect" ANTIALIAS,
    PATTERN_FLAT, CASE_SWEEP | CASE_NO_REFERENCE | CASE_FLAT, NULL },

  /* The GPU splats tiles that lie on two faces, and warps share the longest. */
  { "reduced-faces", "NV12|RGBA|RGB|P010_10LE 1200x600 -> NV12|RGBA 280x140 input-projection=dual-fisheye "
    "input-fov=195 output-projection=equirect input-roll=12", PATTERN_SCENE, CASE_SWEEP, NULL },
  { "reduced-faces", "GRAY8 1200x600 -> 160x120 input-projection=dual-fisheye input-fov=170|180|220 yaw=80 pitch=20 "
    "filter-mode=auto|area" BLUE, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "reduced-faces", "NV12|RGBA|RGB|Y444_10LE 1200x800 -> NV12|RGBA 160x120 input-projection=cubemap|eac "
    "yaw=-130 pitch=30 fov=70", PATTERN_SCENE, CASE_SWEEP, NULL },
  { "reduced-faces", "I420 1205x803 -> 200x150 input-projection=eac crop-left=5 crop-top=3 yaw=40 pitch=-40 "
    "filter-mode=linear|lanczos|area read-mode=auto|normalized-float", PATTERN_SCENE, CASE_SWEEP, NULL },
  { "reduced-faces", "NV12|P010_10LE|RGBA 1200x800 -> 320x160 input-projection=eac|dual-fisheye "
    "output-projection=equirect", PATTERN_FLAT, CASE_SWEEP | CASE_NO_REFERENCE | CASE_FLAT, NULL },

  /* In frames of this size, most of the GPU's tiles have a fitted map. */
  { "fitted-maps", "NV12 1440x720 -> 1442x722 input-projection=dual-fisheye input-fov=195 "
    "output-projection=equirect roll=4", PATTERN_SCENE, CASE_SWEEP, NULL },
  { "fitted-maps", "GRAY16_LE 1000x750 -> 902x602 lens-file=folding|fisheye zoom=0.8 "
    "address-mode=auto|mirror" BLUE, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "fitted-maps", "GRAY8 64x48 -> 900x600 map-file=waves" BLUE, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "fitted-maps", "NV12 61x45 -> 150x90 rotation=20 zoom=0.45 filter-mode=point|cubic address-mode="
    ADDRESSES BLUE, PATTERN_SCENE, CASE_SWEEP, NULL },

  /* The GPU takes a quicker path for outputs this large. */
  { "large-views", "NV12 1920x1080|3840x2160 -> 1920x1080 input-projection=eac yaw=130 pitch=30" ANTIALIAS,
    PATTERN_SCENE, CASE_SWEEP, NULL },
  { "large-views", "NV12 3072x2048 -> 1280x640 input-projection=cubemap output-projection=equirect roll=5",
    PATTERN_SCENE, CASE_SWEEP, NULL },
  { "large-views", "NV12 3840x2160 -> lens-file=wide" BLUE, PATTERN_BARS, CASE_SWEEP, NULL },
  { "large-views", "GRAY8 3840x2160 -> lens-file=wide" BLUE ONE_FETCH, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "large-views", "GRAY8 7680x3840 -> 1920x1080 input-projection=equirect yaw=170 pitch=25 zoom=0.95"
    BLUE, PATTERN_LUMA_RAMP, CASE_SWEEP, NULL },
  { "large-views", "NV12 2048x1024 -> 1920x1080 input-projection=equirect yaw=170 pitch=70 zoom=0.95"
    BLUE ONE_FETCH, PATTERN_NOISE, CASE_SWEEP, NULL },
};
/* clang-format on */

const guint n_warp_cases = G_N_ELEMENTS (warp_cases);
