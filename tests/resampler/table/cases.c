/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows for scaling, cropping, turning and changing the format. */
#include "cases.h"

#include "words.h"

#define EVERY_SAMPLER \
  " read-mode=auto|element-type|normalized-float " EVERY_FILTER ANTIALIAS \
  " address-mode=" ADDRESSES " address-mode-y=" ADDRESSES \
  " fit=contain|cover|stretch"
#define ALPHA_FORMATS "RGBA|BGRA|ARGB|ABGR"
#define WIDTHS(h) \
  "15x" h "|16x" h "|17x" h "|31x" h "|32x" h "|33x" h "|63x" h "|64x" h \
  "|65x" h "|127x" h "|128x" h "|129x" h "|255x" h "|257x" h
#define CROP_FRAME " crop-left=8 crop-right=8 crop-top=8 crop-bottom=8"
#define QUARTER_TURNS " video-direction=90r|90l|ul-lr|ur-ll"
#define PAIRS(from) \
  from " 23x15 -> " EVERY_RESAMPLER_FORMAT " 17x19 fit=stretch" UNDITHERED
#define TRANSFERS "srgb|gamma709|pq"
/* One colour in a rectangle, in @range + 1 codes from those given. */
#define RGB_IN(left, top, right, bottom, r, g, b, range) \
  { 'R', left, top, right, bottom, r, 0, range }, \
      { 'G', left, top, right, bottom, g, 0, range }, \
  { \
    'B', left, top, right, bottom, b, 0, range \
  }
/* The middle of one of eight bars in 256x8. Coding them as YUV costs a code. */
#define BAR(i, r, g, b) \
  RGB_IN (32 * (i) + 12, 0, 32 * (i) + 19, 7, (r) -1, (g) -1, (b) -1, 2)
/* A 960x720 picture in 1280x720. */
#define BARS(y, chroma) \
  LITERALS ({ 'Y', 0, 0, 159, 719, y, 0, 0 }, \
      { 'Y', 1120, 0, 1279, 719, y, 0, 0 }, \
      { 'U', 0, 0, 79, 359, chroma, 0, 0 }, \
      { 'U', 560, 0, 639, 359, chroma, 0, 0 }, \
      { 'V', 0, 0, 79, 359, chroma, 0, 0 }, \
      { 'V', 560, 0, 639, 359, chroma, 0, 0 })

/* clang-format off */
const Case cases[] = {
  { "last-chroma-row", "I420|NV12 640x480 -> 321x241", PATTERN_GREY, 0,
    LITERALS ({ 'U', 0, 0, 160, 120, 128, 0, 0 },
        { 'V', 0, 0, 160, 120, 128, 0, 0 }) },

  /* Every job runs on several strides and alignments, to the same bytes. */
  { "strides", "I420 404x720 -> 202x360|404x500|606x1080", PATTERN_BARS, 0, NULL },
  { "texture-alignment", "GRAY8 10x10 -> 7x7|20x20 " EVERY_FILTER ANTIALIAS,
    PATTERN_NOISE, 0, NULL },
  { "texture-alignment", "RGBA 33x17 -> 20x10|66x34 " EVERY_FILTER ANTIALIAS,
    PATTERN_NOISE, 0, NULL },
  { "texture-alignment", "NV12 1366x768 -> 854x480", PATTERN_NOISE, 0, NULL },
  { "texture-alignment", "NV12 1366x768 -> 854x480" ONE_FETCH,
    PATTERN_NOISE, 0, NULL },

  /* The back ends live through the whole group. */
  { "size-changes", "NV12 1848x1173|1266x1068|1848x1173 -> 640x360",
    PATTERN_NOISE, 0, NULL },
  { "size-changes", "NV12 320x180 -> 1848x1173|1266x1068",
    PATTERN_NOISE, CASE_SWEEP, NULL },

  { "edge-taps", "GRAY8 100x100 -> 200x200 " EVERY_FILTER ANTIALIAS,
    PATTERN_WHITE, 0, LITERALS ({ 'Y', 0, 0, 199, 199, 255, 0, 0 }) },
  { "edge-taps", "RGBA 100x100 -> 200x200 " EVERY_FILTER, PATTERN_WHITE, 0,
    LITERALS ({ 'R', 0, 0, 199, 199, 255, 0, 0 },
        { 'G', 0, 0, 199, 199, 255, 0, 0 }, { 'B', 0, 0, 199, 199, 255, 0, 0 },
        { 'A', 0, 0, 199, 199, 255, 0, 0 }) },

  { "fast-paths", "NV12|RGBx|P010_10LE 390x195|400x200|410x205 -> 100x50 "
    EVERY_FILTER, PATTERN_NOISE, 0, NULL },
  { "fast-paths", "Y444 500x20 -> I420|NV12 500x20|250x10 " EVERY_FILTER,
    PATTERN_NOISE, 0, NULL },
  { "fast-paths", "NV12 3840x2160 -> 1920x1080",
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "fast-paths", "NV12 1920x1080 -> 1280x720|640x360",
    PATTERN_NOISE, CASE_SWEEP, NULL },

  { "ratio-limits", "GRAY8 2x2 -> 1920x1080 fit=stretch " EVERY_FILTER,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "ratio-limits", "NV12 2x2 -> 1920x1080", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "ratio-limits", "GRAY8 7680x4320 -> 1x1 " EVERY_FILTER,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "ratio-limits", "NV12|RGBA|P016_LE 640x480 -> 1x1|3x2|320x1|1x240 "
    "fit=stretch " EVERY_FILTER, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "ratio-limits", "I420|RGBA 300x20|21x333 -> 31x200|250x17 fit=stretch "
    EVERY_FILTER, PATTERN_NOISE, 0, NULL },
  { "ratio-limits", "GRAY8|GRAY16_LE 32768x2|2x32768 -> 32767x3|3x32767|5x5 "
    "fit=stretch filter-mode=point|lanczos", PATTERN_NOISE, CASE_SWEEP, NULL },

  { "fitting", "NV12 1920x1080 -> 854x480", PATTERN_GREY, CASE_SWEEP,
    LITERALS ({ 'Y', 0, 0, 853, 479, 128, 0, 0 }) },
  { "fitting", "NV12 1920x1080 -> 640x640", PATTERN_GREY, CASE_SWEEP,
    LITERALS ({ 'Y', 0, 0, 639, 139, 16, 0, 0 },
        { 'Y', 0, 140, 639, 499, 128, 0, 0 },
        { 'Y', 0, 500, 639, 639, 16, 0, 0 }) },
  { "fitting", "I420|Y42B|BGRx 48x27 -> 41x41|90x31|51x27 fit=contain|cover "
    "align-x=0|0.25|1 align-y=0|0.75|1", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "fitting", "NV12|RGBx 72x58 par:16/15|par:1/2 -> 77x58|40x70 "
    "par:1/1|par:10/11 fit=contain|cover", PATTERN_NOISE, CASE_SWEEP, NULL },

  { "half-pixel-shift", "GRAY8 2x1 -> 4x1 fit=stretch filter-mode=linear"
    ANTIALIAS " read-mode=auto|element-type|normalized-float", PATTERN_0_200, 0,
    LITERALS ({ 'Y', 0, 0, 1, 0, 0, 50, 0 }, { 'Y', 2, 0, 3, 0, 50, 50, 0 }) },
  { "aliasing", "GRAY8|NV12 1920x40 -> 384x8 filter-mode=linear "
    "read-mode=auto|element-type|normalized-float", PATTERN_0_255, 0,
    LITERALS ({ 'Y', 1, 0, 382, 7, 122, 0, 11 }) },
  { "chroma-siting", "I420|NV12|YV12|NV21 32x16 left -> 16x8 filter-mode=linear"
    ANTIALIAS, PATTERN_CHROMA_RAMP, 0,
    LITERALS ({ 'U', 1, 0, 6, 3, 66, 16, 0 }) },
  { "chroma-siting", "NV12|Y42B 38x26|37x25 " SITES " -> 38x26|21x15|61x40 "
    SITES " fit=stretch " EVERY_FILTER, PATTERN_NOISE, CASE_SWEEP, NULL },

  { "bars", "NV12 640x480 -> 1280x720", PATTERN_BARS, 0, BARS (16, 128) },
  { "bars", "NV12 640x480 -> 1280x720" ONE_FETCH,
    PATTERN_BARS, CASE_SWEEP, BARS (16, 128) },
  { "bars", "NV12 640x480 full -> 1280x720",
    PATTERN_BARS, CASE_SWEEP, BARS (0, 128) },
  { "bars", "P010_10LE 640x480 -> 1280x720",
    PATTERN_BARS, CASE_SWEEP, BARS (4096, 32768) },
  { "bars", EVERY_RESAMPLER_FORMAT " 14x14 bt601|bt709|bt2020 limited|full -> 30x10 "
    "border-color=0xffd2691e|0x80ffffff address-mode=auto|border",
    PATTERN_NOISE, CASE_SWEEP, NULL },

  /* Spare bits are checked in every job. */
  { "low-bits", "P010_10LE 1024x16 -> 1536x24 " EVERY_FILTER,
    PATTERN_LUMA_RAMP, 0, LITERALS ({ 'U', 0, 0, 767, 11, 32768, 0, 0 },
        { 'V', 0, 0, 767, 11, 32768, 0, 0 }) },
  { "low-bits", "NV12 64x32 -> P010_10LE 64x32|96x48", PATTERN_LUMA_235, 0,
    LITERALS ({ 'Y', 0, 0, 63, 31, 60160, 0, 0 },
        { 'U', 0, 0, 31, 15, 32768, 0, 0 }) },

  { "formats", EVERY_RESAMPLER_FORMAT " 256x72 -> 128x36|170x48|384x108",
    PATTERN_NOISE, 0, NULL },
  { "formats", EVERY_RESAMPLER_FORMAT " 96x64 -> RGBP|RGBA 24x16|61x40", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "formats", EVERY_RESAMPLER_FORMAT " 67x23 -> 29x11|101x39 " EVERY_FILTER ANTIALIAS,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "formats", EVERY_RESAMPLER_FORMAT " 67x23 -> 50x17|101x39 filter-mode=cubic|lanczos "
    "read-mode=element-type|normalized-float", PATTERN_EXTREMES, CASE_SWEEP, NULL },
  { "flat", EVERY_RESAMPLER_FORMAT " 131x39 -> 13x5|100x31|190x49 fit=stretch "
    EVERY_FILTER, PATTERN_FLAT, CASE_SWEEP, NULL },
  { "flat", EVERY_RESAMPLER_FORMAT " 131x77 -> 37x21|190x99 fit=stretch",
    PATTERN_WHITE, CASE_SWEEP, NULL },
  { "copies", EVERY_RESAMPLER_FORMAT " 36x22 -> 36x22|80x22|36x51 filter-mode=mitchell|linear"
    ANTIALIAS " address-mode=" ADDRESSES, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "copies", "NV12|I420_10LE|RGBA 37x21 " SITES " -> 37x21|37x9|50x21 fit=stretch "
    "filter-mode=point|mitchell|area address-mode=" ADDRESSES,
    PATTERN_NOISE, CASE_SWEEP, NULL },

  { "texture-unit", "NV12|NV21|I420|Y42B|Y444|GRAY8|BGRx|xRGB 256x144 -> "
    "128x72|171x97|400x300" ONE_FETCH " address-mode=auto|clamp "
    "read-mode=auto|normalized-float", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "texture-unit", "P010_10LE|P016_LE|I420_10LE|GRAY16_LE 256x144 -> 171x97|400x300"
    ONE_FETCH " read-mode=auto|normalized-float", PATTERN_NOISE, 0, NULL },

  { "samplers", "NV12 23x17 -> 40x12 border-color=0xff3080c0" EVERY_SAMPLER,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "samplers", "RGBA 13x9 -> 19x37 border-color=0x603080c0" EVERY_SAMPLER,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "samplers", "I420_10LE 21x19 center -> 11x27 border-color=0xffe02060"
    EVERY_SAMPLER, PATTERN_NOISE, CASE_SWEEP, NULL },

  { "alpha", "A420|RGBA|ARGB64|Y410 61x43 -> A420|RGBA64_LE|AYUV 33x33|61x43|90x60 rotation=0|20",
    PATTERN_SCENE, CASE_SWEEP, NULL },
  { "alpha", ALPHA_FORMATS " 61x43 -> 33x33|120x60 " EVERY_FILTER
    " address-mode=auto|border border-color=0x00c08040|0x01c08040|0x80c08040|0xffc08040",
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "alpha", "RGBA 1920x60 -> 1280x40 " EVERY_FILTER, PATTERN_STROKES, 0, NULL },

  { "sizes", "NV12|I420_10LE|RGBA|GRAY8 1x1|2x1|1x2|3x3|5x4 -> 1x1|2x2|3x1|7x9 "
    "filter-mode=point|linear|lanczos address-mode=" ADDRESSES,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "sizes", "NV12|I420|P010_10LE|BGRx 100x21 -> " WIDTHS ("17")
    " fit=stretch filter-mode=linear|lanczos antialias=false",
    PATTERN_NOISE, 0, NULL },
  { "sizes", "NV12|I420|P010_10LE|BGRA " WIDTHS ("33") " -> 48x15|48x65 fit=stretch",
    PATTERN_NOISE, 0, NULL },

  { "random-walk", NULL, PATTERN_NOISE, CASE_SWEEP, NULL },

  { "crops", "GRAY8|NV12|I420|RGBA|P010_10LE 34x18 -> 33x18|20x11|66x36 crop-left=1 "
    "filter-mode=linear|lanczos" ANTIALIAS, PATTERN_NOISE, 0, NULL },
  { "crops", "NV12 1366x768 -> 854x480 crop-left=1", PATTERN_NOISE, 0, NULL },
  { "crops", "NV12 720x576 window:688x480+16+48 -> 688x480",
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "crops", EVERY_RESAMPLER_FORMAT " 67x45 -> 58x36|29x23 crop-left=4|3.25 crop-right=5 "
    "crop-top=2|1 crop-bottom=7", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "crops", "NV12|RGBA 41x33 window:41x33+0+0|window:30x24+5+3 -> 50x20 crop-left=2.7 "
    "crop-top=3 crop-bottom=0.4 " EVERY_FILTER ANTIALIAS " address-mode=" ADDRESSES,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "crops", "I420 40x30 -> 9x7 crop-left=39.5|20 crop-bottom=29|29.75 fit=stretch "
    "address-mode=" ADDRESSES, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "crops", "NV12 48x40 -> 22x16" CROP_FRAME " rotation=0|20 zoom=0.6 "
    EVERY_FILTER ANTIALIAS " address-mode=clamp|wrap|mirror", PATTERN_FRAMED, CASE_SWEEP,
    LITERALS ({ 'Y', 0, 0, 21, 15, 128, 0, 0 }, { 'U', 0, 0, 10, 7, 128, 0, 0 }) },
  { "crops", "GRAY8 48x40 window:32x24+8+8 -> 50x40 rotation=0|20 " EVERY_FILTER ANTIALIAS
    " address-mode=auto|border border-color=0xff808080", PATTERN_FRAMED, CASE_SWEEP,
    LITERALS ({ 'Y', 0, 0, 49, 39, 128, 0, 0 }) },

  /* Wherever samples land on samples, the reference asks for exact copies. */
  { "directions", EVERY_RESAMPLER_FORMAT " 70x38 center -> 38x70" QUARTER_TURNS,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "directions", EVERY_RESAMPLER_FORMAT " 70x38 center -> video-direction=180|horiz|vert "
    "filter-mode=mitchell", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "directions", "NV12|Y42B|RGBA 37x21 " SITES " -> 21x37|37x21 video-direction=" DIRECTIONS,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "directions", "NV12|P010_10LE|BGRx 300x170 -> 170x300|96x170" QUARTER_TURNS,
    PATTERN_NOISE, 0, NULL },
  { "directions", "NV12 1920x1080 -> 1080x1920 video-direction=90r",
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "large-turns", "NV12|I420|GRAY8 200x136 -> 136x200" QUARTER_TURNS, PATTERN_NOISE, 0, NULL },
  { "large-turns", "NV12|I420|GRAY8 331x270 -> 270x331 fit=stretch" QUARTER_TURNS,
    PATTERN_NOISE, 0, NULL },
  { "large-turns", "NV12|I420|GRAY8 331x270 -> 262x320 crop-left=7 crop-right=4 crop-top=3 "
    "crop-bottom=5" QUARTER_TURNS, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "large-turns", "NV12|I420|GRAY8 200x136 -> 131x197 fit=stretch crop-left=1 crop-right=2 "
    "crop-top=5" QUARTER_TURNS, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "turned-scaling", EVERY_RESAMPLER_FORMAT " 67x45 -> 31x29|70x91 video-direction=90r|180|ur-ll" BLUE,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "turned-scaling", "I420|RGBA 33x21 par:16/15 -> 40x26 crop-left=3 crop-top=1.5 "
    "video-direction=" DIRECTIONS " address-mode=" ADDRESSES " address-mode-y=same|mirror "
    "filter-mode=point|lanczos border-color=0x603080c0", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "turned-scaling", "NV12|BGRx 64x36 -> 18x32|54x96 video-direction=90l|horiz "
    EVERY_FILTER " antialias=false" READ_MODES, PATTERN_NOISE, CASE_SWEEP, NULL },

  { "kept-axes", "NV12|RGBA 41x29 -> 48x36 zoom=0.55|1|2.3 pan-x=0|-7.3 pan-y=4|0.01 "
    "filter-mode=point|lanczos|area address-mode=" ADDRESSES BLUE,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "kept-axes", "I420|BGRx 40x30 par:1/1|par:16/15 -> rotation=90|180|-90|720 zoom=1|1.3"
    ANTIALIAS " filter-mode=auto|linear", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "kept-axes", "NV12|RGBA 40x30 -> 44x38 matrix=<1.3,0,2.2,0,0.7,-1.4>|<-1,0,39,0,1,3>|"
    "<0,-2.2,70,1.8,0,-6,0,0,2>|<-3,0,-6,0,-3,0,0,0,-3> matrix-inverse=false|true "
    "address-mode=" ADDRESSES, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "kept-axes", "NV12|RGBA 40x30 -> 44x38 dest-corners=<4,2,37,2,37,30,4,30>|"
    "<40,3,40,35,6,35,6,3> address-mode=" ADDRESSES, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "kept-axes", "NV12|RGBA 40x30 -> 44x38 src-corners=<4.5,2,30,2,30,25,4.5,25>|"
    "<30,2,4,2,4,25,30,25> address-mode=" ADDRESSES, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "kept-axes", "GRAY8 9x9 -> 90x90 matrix=<10,0,4.5,0,10,4.5> filter-mode=point",
    PATTERN_DOT, 0, LITERALS ({ 'Y', 40, 40, 49, 49, 255, 0, 0 },
        { 'Y', 0, 0, 39, 89, 0, 0, 0 }, { 'Y', 0, 50, 89, 89, 0, 0, 0 }) },

  { "pairs-from-yuv", PAIRS (YUV_8_FORMATS), PATTERN_NOISE, CASE_SWEEP, NULL },
  { "pairs-from-deep-yuv", PAIRS (YUV_DEEP_FORMATS), PATTERN_NOISE, CASE_SWEEP, NULL },
  { "pairs-from-rgb", PAIRS (RGB_8_FORMATS), PATTERN_NOISE, CASE_SWEEP, NULL },
  { "pairs-from-others", PAIRS (GRAY_FORMATS "|GBR_16LE|" RGB_DEEP_FORMATS),
    PATTERN_NOISE, CASE_SWEEP, NULL },

  { "converted-bands", "NV12|I420|Y444|YUY2|RGB|BGRx|RGBA|RGBP|P010_10LE|I420_10LE 256x72 -> "
    "NV12|I420|YUY2|BGRA|RGB|RGBP|P010_10LE 170x48|256x72 fit=stretch",
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "converted-bands", "NV12 1920x1080 -> RGBA 1920x1080",
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "converted-layouts", "NV12|YUY2|RGB|P010_10LE|GBRA 131x37 -> " TARGETS " 67x35|150x42",
    PATTERN_NOISE, 0, NULL },
  { "converted-layouts", "Y444 500x20 -> I420|NV12|I420_10LE 500x20" ANTIALIAS,
    PATTERN_EXTREMES, 0, NULL },
  { "converted-layouts", "NV12|RGB|YUY2 64x36 -> RGBP|BGRA|NV12 41x23|99x50" ONE_FETCH READ_MODES
    UNDITHERED, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "converted-flat", EVERY_RESAMPLER_FORMAT " 37x21 -> " TARGETS " 13x9|50x24 fit=stretch" UNDITHERED,
    PATTERN_FLAT, CASE_SWEEP | CASE_FLAT, NULL },
  { "converted-bars", EVERY_RESAMPLER_FORMAT " 13x13 -> " TARGETS " 30x10 address-mode=auto|border "
    "border-color=0x80d2691e", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "converted-bars", "RGB|YUY2|GRAY8 640x480 -> NV12 1280x720" ONE_FETCH,
    PATTERN_BARS, CASE_SWEEP, BARS (16, 128) },
  { "converted-bars", "NV12 640x480 -> P010_10LE 1280x720",
    PATTERN_BARS, CASE_SWEEP, BARS (4096, 32768) },
  { "converted-turns", EVERY_RESAMPLER_FORMAT " 23x15 -> " TARGETS " 15x23|20x17 video-direction=90r" BLUE,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "converted-warps", EVERY_RESAMPLER_FORMAT " 19x15 -> " TARGETS " 21x13" KEYSTONE BLUE
    " antialias=false filter-mode=linear|cubic", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "converted-warps", "NV12|P010_10LE|YUY2|RGB|RGBA 41x29 -> " TARGETS " 20x14 rotation=30" BLUE,
    PATTERN_SCENE, CASE_SWEEP, NULL },

  { "matrices", "NV12|Y444|YUY2|P010_10LE 256x8 bt601|bt709|bt2020 limited|full -> "
    "RGB|BGR|RGBP|BGRx" UNDITHERED, PATTERN_BARS, CASE_SWEEP,
    LITERALS (BAR (0, 255, 255, 255), BAR (1, 191, 191, 0), BAR (2, 0, 191, 191),
        BAR (3, 0, 191, 0), BAR (4, 191, 0, 191), BAR (5, 191, 0, 0), BAR (6, 0, 0, 191),
        BAR (7, 0, 0, 0)) },
  { "matrices", "NV12 16x8 bt601|bt709 limited -> RGB|BGR", PATTERN_GREY, CASE_SWEEP,
    LITERALS (RGB_IN (0, 0, 15, 7, 130, 130, 130, 0)) },
  { "matrices", "NV12 16x8 bt601|bt709 full -> RGB|BGR", PATTERN_GREY, CASE_SWEEP,
    LITERALS (RGB_IN (0, 0, 15, 7, 128, 128, 128, 0)) },
  { "matrices", "NV12|I422_10LE|RGBx|GRAY8 21x13 bt601|bt709|bt2020 limited|full -> "
    "I420|Y444_16LE|RGB|GRAY16_LE 21x13|14x9 bt601|bt709|bt2020 limited|full" UNDITHERED,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "matrices", "NV12|YUY2|RGB 21x13 " SITES " -> I420|UYVY|RGBP 21x13|33x10 bt601 " SITES
    " fit=stretch filter-mode=point|linear|lanczos|area", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "detector", "NV12 1920x1080 -> RGBP 640x640 border-color=0xff727272 filter-mode=auto|linear "
    "antialias=false", PATTERN_LUMA_235, CASE_SWEEP,
    LITERALS (RGB_IN (0, 0, 639, 139, 114, 114, 114, 0), RGB_IN (0, 140, 639, 499, 255, 255, 255, 0),
        RGB_IN (0, 500, 639, 639, 114, 114, 114, 0)) },
  { "detector", "NV12 1920x1080 -> RGBP 640x640 border-color=0xff727272" ONE_FETCH,
    PATTERN_NOISE, CASE_SWEEP, NULL },

  { "unscaled", "NV12|I420 131x37|256x72 " SITES " -> RGBA fit=stretch " EVERY_FILTER,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "unscaled", "NV12|NV21|I420|YV12 131x37 -> " RGB_8_FORMATS "|VUYA",
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "unscaled", "NV12|YV12 131x37|256x72 -> BGRx|RGB|RGBP", PATTERN_NOISE, 0, NULL },
  { "unscaled", "NV21|I420 1x1|2x2|3x5|18x7 " SITES " bt601 full -> BGR address-mode=auto|clamp",
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "unscaled", "NV12 131x37 " SITES " -> RGBx|VUYA" ONE_FETCH " read-mode=element-type",
    PATTERN_EXTREMES, CASE_SWEEP, NULL },
  { "unscaled", "NV12|I420 131x37 " SITES " -> RGBA|RGBP",
    PATTERN_FLAT, CASE_SWEEP | CASE_FLAT, NULL },
  { "unscaled", "NV12 1920x1080 -> RGBA", PATTERN_NOISE, CASE_SWEEP, NULL },

  { "converted-alpha", "RGBA|VUYA|GBRA|BGR10A2_LE|NV12|RGB 21x17 -> ARGB|VUYA|GBRA|RGB10A2_LE|I420|BGRx "
    "30x14 premultiplied-alpha=false|true address-mode=auto|border "
    "border-color=0x00c08040|0x80c08040", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "converted-alpha", "RGBA|VUYA|NV12 21x17 -> BGRA|VUYA|RGB 26x22 rotation=17 antialias=false "
    "premultiplied-alpha=false|true address-mode=auto|border border-color=0x00c08040|0x80c08040",
    PATTERN_NOISE, CASE_SWEEP, NULL },
  /* Past the picture's edge, chroma's weight is negative where alpha is not. */
  { "converted-alpha", "NV12|I420 40x32 -> RGBA 120x96 zoom=0.8 address-mode=border "
    "border-color=0x00c08040|0x04c08040", PATTERN_NOISE, 0, NULL },
  { "converted-alpha", "RGBA|GBRA 1920x12 -> BGRA|VUYA|GBRA 1280x8 linear-light=false|true",
    PATTERN_STROKES, CASE_SWEEP, NULL },

  { "dither", "P010_10LE|Y444_16LE|GBR_12LE|RGB10A2_LE|GRAY16_LE 41x23 -> " TARGETS " 41x23|50x20"
    BLUE " rotation=0|10 antialias=false", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "dither", "RGB10A2_LE|GBR_10LE 41x23 -> NV12 64x36|24x16 fit=stretch address-mode=auto|wrap", PATTERN_WHITE, CASE_SWEEP,
    LITERALS ({ 'Y', 0, 0, 23, 15, 235, 0, 0 }, { 'U', 0, 0, 11, 7, 128, 0, 0 }, { 'V', 0, 0, 11, 7, 128, 0, 0 }) },
  { "dither", "P010_10LE|P016_LE 640x480 -> NV12 1280x720", PATTERN_BARS, CASE_SWEEP, BARS (16, 128) },

  { "fields", "NV12|YUY2|RGBA 22x24|21x19 interleaved -> 22x24|15x12|30x41 fit=stretch "
    EVERY_FILTER ANTIALIAS, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "fields", "I420|RGB 22x24 interleaved -> NV12|RGBP 18x44 crop-top=0|1|2.5 crop-bottom=0|3 "
    "video-direction=identity|vert|horiz address-mode=" ADDRESSES BLUE, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "fields", "NV12|P010_10LE 256x144 interleaved -> NV12|BGRx 170x96|256x144",
    PATTERN_NOISE, 0, NULL },
  { "fields", "NV12 22x24 interleaved -> NV12|RGB 18x32 linear-light=false|true lut-file=3d "
    "read-mode=element-type", PATTERN_NOISE, CASE_SWEEP, NULL },

  { "linear-light", "RGB|RGBA|GBR|BGRx 64x32 -> 32x16|16x8 filter-mode=area" LINEAR_LIGHT,
    PATTERN_BLACK_AND_WHITE, 0, LITERALS (RGB_IN (0, 0, 15, 7, 188, 188, 188, 0)) },
  { "linear-light", "NV12|Y444|GRAY8 64x32 srgb full -> 16x8 filter-mode=area" LINEAR_LIGHT,
    PATTERN_BLACK_AND_WHITE, 0, LITERALS ({ 'Y', 0, 0, 15, 7, 188, 0, 0 }) },
  { "linear-light", "NV12 64x32 srgb -> RGB 16x8 filter-mode=area" LINEAR_LIGHT,
    PATTERN_BLACK_AND_WHITE, 0, LITERALS (RGB_IN (0, 0, 15, 7, 188, 188, 188, 0)) },
  { "linear-light", EVERY_RESAMPLER_FORMAT " 23x15 -> 23x15|14x11|30x30" LINEAR_LIGHT BLUE,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "linear-light", "NV12|P010_10LE|RGBA 23x15 " TRANSFERS " -> " TARGETS " 17x19 "
    "address-mode=auto|border|wrap" LINEAR_LIGHT BLUE, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "linear-light", "I420|RGB 23x15 -> 14x21 crop-left=0|3 " EVERY_FILTER ANTIALIAS LINEAR_LIGHT,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "linear-light", "NV12|RGBA|GBR_10LE 23x15 -> NV12|RGBA 21x19 rotation=20|90 antialias=false"
    LINEAR_LIGHT BLUE, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "linear-light", EVERY_RESAMPLER_FORMAT " 23x15 " TRANSFERS " -> 14x21 fit=stretch" LINEAR_LIGHT,
    PATTERN_FLAT, CASE_SWEEP | CASE_FLAT, NULL },

  { "luts", "NV12|P010_10LE|RGB 23x15 -> RGBx|NV12|I420_10LE|GBR_16LE 23x15|17x19 fit=stretch "
    EVERY_LUT READ_MODES UNDITHERED, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "luts", EVERY_RESAMPLER_FORMAT " 23x15 -> 30x13 lut-file=both read-mode=element-type" BLUE,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "luts", "NV12|RGBA 67x45 -> RGB|I420 50x40 lut-file=domains", PATTERN_NOISE, 0, NULL },
  { "luts", "NV12 32x32 -> RGBP 64x32 lut-file=invert border-color=0xff727272", PATTERN_LUMA_235, 0,
    LITERALS (RGB_IN (0, 0, 15, 31, 114, 114, 114, 0), RGB_IN (16, 0, 47, 31, 0, 0, 0, 0)) },
  { "luts", "NV12|RGBA 23x15 -> NV12|RGB 14x21 fit=stretch " EVERY_LUT,
    PATTERN_FLAT, CASE_SWEEP | CASE_FLAT, NULL },
  { "luts-and-linear-light", "NV12|P010_10LE|RGBA 21x15 -> I420|YUY2|BGRA|GBR_10LE 26x14 lut-file=both "
    "linear-light=false|true rotation=0|20 antialias=false address-mode=auto|border "
    "border-color=0x803080c0 read-mode=auto|element-type", PATTERN_SCENE, CASE_SWEEP, NULL },
  { "luts-and-linear-light", "RGBA 21x15 -> BGRA|VUYA 26x14 lut-file=3d linear-light=false|true "
    "video-direction=identity|90l border-color=0x803080c0 "
    "read-mode=element-type", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "luts-and-linear-light", "RGBA 21x15 -> BGRA|VUYA 26x14 lut-file=3d linear-light=false|true "
    "premultiplied-alpha=true video-direction=identity|90l border-color=0x803080c0 "
    "read-mode=element-type", PATTERN_PREMULTIPLIED, CASE_SWEEP, NULL },

  /* Last, because a misaligned access ends all work on the GPU. */
  { "odd-addresses", EVERY_RESAMPLER_FORMAT " 67x45 -> 40x27 filter-mode=linear|lanczos "
    "antialias=false", PATTERN_NOISE, CASE_ODD_ADDRESSES, NULL },
  { "odd-addresses", "NV12|YUY2|RGB|RGB10A2_LE 37x25 -> " TARGETS " 30x27 rotation=0|30 antialias=false",
    PATTERN_NOISE, CASE_ODD_ADDRESSES, NULL },
  { "odd-addresses", "NV12|P010_10LE|RGBA 37x25 -> 30x27 video-direction=90r rotation=0|30 "
    "filter-mode=linear|cubic antialias=false", PATTERN_NOISE, CASE_ODD_ADDRESSES, NULL },
  { "odd-addresses", "NV12|P010_10LE|RGB 37x25 pq -> " TARGETS " 37x25|30x27 pq|gamma709",
    PATTERN_SCENE, CASE_ODD_ADDRESSES, NULL },
};
/* clang-format on */

const guint n_cases = G_N_ELEMENTS (cases);
