/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows for colour spaces, and for conversions at the same size. */
#include "cases.h"

#include "words.h"

#define DISPLAYS "gamma709|linear|pq|hlg"
#define WIDE " primaries:bt2020"
#define HDR10 " bt2020 pq" WIDE
#define HDR " bt2020 pq|hlg" WIDE
#define SDR " bt709 gamma709 primaries:bt709"
#define TONE_MAPPINGS " tone-mapping=bt2390|clip"
#define GAMMA_MODES " gamma-mode=auto|none|remap"
#define PRIMARIES_MODES " primaries-mode=auto|none|fast"
#define INTERPOLATIONS " lut-interpolation=tetrahedral|trilinear"
#define TRANSLUCENT " border-color=0x803080c0"

/* One input for each way of storing. */
#define SOURCES \
  "NV12|I420|P010_10LE|I422_12LE|YUY2|Y444_16LE|VUYA|GRAY16_LE|RGB|BGRA|" \
  "GBR_10LE|RGB10A2_LE"
#define TINY "1x1|2x1|1x2|3x3|5x4"
/* Each crosses the edge of a tile or a band. */
#define LONG "515x5|1030x3|9x67|6x131"

/* clang-format off */
const Case color_cases[] = {
  { "transfers", "GBR_16LE|P010_10LE 23x15 " DISPLAYS " primaries:bt709|primaries:bt2020 -> "
    "GBR_16LE|NV12 " DISPLAYS " primaries:bt709|primaries:bt2020" TONE_MAPPINGS,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "transfers", "GBR_12LE 23x7 " EVERY_TRANSFER " -> gamma709|srgb|pq" GAMMA_MODES,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "transfers", "GBR_12LE 23x7 gamma709|srgb|hlg -> " EVERY_TRANSFER GAMMA_MODES,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "transfers", "Y444_10LE 1024x1 " DISPLAYS " -> Y444_16LE " DISPLAYS,
    PATTERN_LUMA_RAMP, CASE_SWEEP, NULL },
  /* BT.2408 puts SDR's white at 58% of PQ and at 75% of HLG. */
  { "transfers", "NV12 16x8 -> I420_10LE" HDR10, PATTERN_LUMA_235, 0,
    LITERALS ({ 'Y', 0, 0, 15, 7, 572, 0, 1 }, { 'U', 0, 0, 7, 3, 512, 0, 0 }) },
  { "transfers", "NV12 16x8 -> I420_10LE bt2020 hlg" WIDE, PATTERN_LUMA_235, 0,
    LITERALS ({ 'Y', 0, 0, 15, 7, 720, 0, 1 }, { 'V', 0, 0, 7, 3, 512, 0, 0 }) },

  { "primaries", "GBR_12LE 23x7 " EVERY_PRIMARIES " -> " EVERY_PRIMARIES " primaries-mode=auto|fast",
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "primaries", "GBR_12LE 23x7 pq " EVERY_PRIMARIES " ->" SDR TONE_MAPPINGS,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  /* Noise in XYZ has negative luminances, for which HLG is not defined. */
  { "primaries", "GBR_12LE 23x7 hlg " EVERY_PRIMARIES " ->" SDR TONE_MAPPINGS,
    PATTERN_SCENE, CASE_SWEEP, NULL },
  /* Where Y clips to 0, X and Z have no light. */
  { "primaries", "Y444 23x7 hlg primaries:xyz -> GBR_12LE srgb primaries:xyz tone-mapping=clip",
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "primaries", "GBR_12LE 23x7" HDR10 " -> gamma709|hlg " EVERY_PRIMARIES,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "primaries", "NV12|RGB 64x4 primaries:bt2020|primaries:display-p3 -> primaries:bt709" TONE_MAPPINGS,
    PATTERN_BARS, CASE_SWEEP, NULL },

  { "color-modes", "I420_10LE 23x7 srgb|pq|hlg primaries:smpte170m|primaries:bt2020 -> "
    "gamma709|pq|hlg primaries:bt709|primaries:bt2020" GAMMA_MODES PRIMARIES_MODES,
    PATTERN_NOISE, CASE_SWEEP, NULL },

  { "peaks", "GBR_12LE 23x7" HDR " peak:0|peak:150|peak:600|peak:4000 -> gamma709|pq|hlg "
    "peak:0|peak:600|peak:599|peak:2000" TONE_MAPPINGS, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "peaks", "GBR_12LE 23x7 " DISPLAYS " peak:4000 -> " DISPLAYS " peak-luminance=0|400|10000 "
    "reference-white=40|100|1500|10000", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "peaks", "Y444_10LE 1024x1" HDR10 " peak:204|peak:250|peak:1000|peak:10000 -> Y444_16LE" SDR,
    PATTERN_LUMA_RAMP, CASE_SWEEP, NULL },
  { "peaks", "GBR_12LE 23x7" HDR10 " peak:4000 -> peak:600 primaries:bt709|primaries:bt2020" GAMMA_MODES,
    PATTERN_NOISE, CASE_SWEEP, NULL },

  { "hdr-formats", EVERY_RESAMPLER_FORMAT " 23x15" HDR10 " -> NV12|RGBA 23x15|17x19" SDR BLUE,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "hdr-formats", "P010_10LE|BGRA 23x15 -> " EVERY_RESAMPLER_FORMAT " 23x15|17x19" HDR10
    " border-color=0xffd2691e", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "hdr-formats", "P010_10LE|GBR_10LE 23x15" HDR " limited|full -> I420|RGB" SDR " limited|full "
    "dither=true|false", PATTERN_SCENE, CASE_SWEEP, NULL },
  { "hdr-formats", "P010_10LE 131x37" HDR " -> NV12|BGRx 131x37|70x20" SDR, PATTERN_SCENE, 0, NULL },

  { "hdr-same-size", "P010_10LE|I422_10LE|RGB10A2_LE " TINY "|" LONG HDR10 " -> NV12|YUY2|BGRx" SDR,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "hdr-same-size", "P010_10LE 517x67" HDR10 " -> NV12" SDR, PATTERN_SCENE, 0, NULL },
  { "hdr-same-size", "P010_10LE 6x9001" HDR10 " -> NV12" SDR, PATTERN_NOISE, 0, NULL },
  { "hdr-same-size", "P010_10LE 21x13|18x10" HDR10 " " SITES " -> I420|UYVY|RGB" SDR " " SITES " "
    EVERY_FILTER, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "hdr-same-size", "P010_10LE|I422_10LE 22x24|21x19|6x70 interleaved" HDR10 " left|top-left -> "
    "NV12|YUY2|RGB" SDR " filter-mode=auto|linear", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "hdr-same-size", "NV12|P010_10LE|RGB 21x13" HDR10 " -> NV12|RGB" SDR " address-mode=" ADDRESSES
    " read-mode=auto|element-type linear-light=false|true" BLUE, PATTERN_NOISE, CASE_SWEEP, NULL },

  { "hdr-geometry", "P010_10LE|GBR_10LE 37x25" HDR10 " -> NV12|RGB 20x14|51x33" SDR " fit=stretch "
    EVERY_FILTER, PATTERN_SCENE, CASE_SWEEP, NULL },
  { "hdr-geometry", "P010_10LE 37x25" HDR10 " -> I420|BGRx 30x20|33x22" SDR " crop-left=4|3.25 "
    "crop-top=0|3 video-direction=identity|90r|180" BLUE, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "hdr-geometry", "P010_10LE 24x16" HDR10 " -> I420|YUY2 41x18|23x31" SDR " " SITES " zoom=1|0.7 "
    "pan-x=0|1.3 address-mode=" ADDRESSES BLUE, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "hdr-geometry", "P010_10LE 24x16" HDR10 " -> NV12 30x30" SDR " pan-x=0|99 address-mode=auto|wrap "
    "address-mode-y=auto|border" BLUE, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "hdr-geometry", "P010_10LE 22x24 interleaved" HDR10 " -> NV12|RGB 18x32|40x20" SDR BLUE,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "hdr-geometry", "P010_10LE|RGB10A2_LE 29x21" HDR " -> NV12|RGBA 27x19" SDR KEYSTONE SHARP BLUE
    " filter-mode=point|linear|cubic address-mode=auto|border|mirror", PATTERN_SCENE, CASE_SWEEP, NULL },
  { "hdr-geometry", "NV12 64x32 -> P010_10LE 30x20" HDR " input-projection=equirect|fisheye yaw=25"
    SHARP BLUE, PATTERN_SCENE, CASE_SWEEP, NULL },

  { "hdr-borders", "I420_10LE 8x8 " DISPLAYS " -> I420_10LE|GBR_12LE|GRAY8 20x8 " DISPLAYS
    " primaries:bt709|primaries:bt2020 border-color=0xffd2691e|0xffffffff",
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "hdr-borders", "I420_10LE 8x8 gamma709|gamma22|pq primaries:bt470bg|primaries:bt2020 -> 20x8"
    GAMMA_MODES PRIMARIES_MODES " reference-white=203|100" BLUE, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "hdr-borders", "I420_10LE 8x8 -> 20x8" HDR " peak:0|peak:120 lut-file=3d" TONE_MAPPINGS BLUE,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "hdr-borders", "I420_10LE 8x8" HDR10 " -> 24x8 border-color=0xffffffff", PATTERN_NOISE, 0,
    LITERALS ({ 'Y', 0, 0, 7, 7, 573, 0, 0 }, { 'U', 0, 0, 3, 3, 512, 0, 0 }) },
  { "hdr-borders", "P010_10LE 32x24" HDR " -> NV12 64x24" SDR, PATTERN_NOISE, 0,
    LITERALS ({ 'Y', 0, 0, 15, 23, 16, 0, 0 }, { 'U', 0, 0, 7, 11, 128, 0, 0 },
        { 'V', 24, 0, 31, 11, 128, 0, 0 }) },

  { "hdr-alpha", "RGBA|VUYA|RGB10A2_LE|NV12 21x15" HDR10 " -> BGRA|VUYA|I420 21x15|26x14" SDR
    " address-mode=auto|border" TRANSLUCENT, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "hdr-alpha", "RGBA 21x15" HDR " -> BGRA|VUYA|I420 21x15|26x14" SDR " premultiplied-alpha=true "
    "address-mode=auto|border linear-light=false|true" TRANSLUCENT,
    PATTERN_PREMULTIPLIED, CASE_SWEEP, NULL },
  { "hdr-alpha", "RGBA 21x15 -> RGB10A2_LE|GBRA 26x22" HDR10 " rotation=17 premultiplied-alpha=false|true"
    SHARP TRANSLUCENT, PATTERN_PREMULTIPLIED, CASE_SWEEP, NULL },

  { "hdr-linear-light", "GBR_12LE|NV12 23x15 " EVERY_TRANSFER " -> 14x9 fit=stretch" LINEAR_LIGHT,
    PATTERN_SCENE, CASE_SWEEP, NULL },
  { "hdr-linear-light", "P010_10LE|RGBA 23x15 " DISPLAYS WIDE " -> NV12|GBR_12LE 23x15|17x19 "
    DISPLAYS " primaries:bt709" LINEAR_LIGHT BLUE, PATTERN_SCENE, CASE_SWEEP, NULL },

  { "lut-interpolation", "NV12|GBR_12LE 23x15 -> RGBx|I420_10LE|GBR_16LE 23x15|17x11 fit=stretch "
    EVERY_LUT INTERPOLATIONS READ_MODES UNDITHERED, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "lut-interpolation", "P010_10LE " TINY "|" LONG HDR10 " -> NV12|RGB" SDR " lut-file=both"
    INTERPOLATIONS, PATTERN_NOISE, CASE_SWEEP, NULL },

  { "same-size", SOURCES " " TINY "|" LONG " -> " TARGETS, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "same-size", EVERY_RESAMPLER_FORMAT " 35x7 -> " TARGETS " bt601|bt709", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "same-size", SOURCES " 35x7 -> " EVERY_RESAMPLER_FORMAT " limited|full", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "same-size", "NV12|P010_10LE|BGRx 517x67 -> I420|RGB", PATTERN_NOISE, 0, NULL },
  /* So tall that a GPU's tiles are too. */
  { "same-size", "NV12|YUY2|BGRx 6x12001 -> I420|RGB bt601", PATTERN_NOISE, 0, NULL },
  { "same-size", "NV12|BGRx 6x12002 interleaved -> I420|UYVY", PATTERN_NOISE, 0, NULL },
  { "same-size", "NV12|YUY2|RGB 21x13|18x10 " SITES " -> I420_10LE|UYVY|RGBP bt601|bt709 " SITES " "
    EVERY_FILTER, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "same-size", "NV12|P010_10LE|Y444|RGBA 21x13 -> I420|Y42B|BGRA|GBR_16LE " EVERY_FILTER ANTIALIAS
    READ_MODES, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "same-size", "NV12|YUY2|RGB 22x24|21x19|6x70|3x2 interleaved " SITES " -> I420|UYVY|RGBA "
    "filter-mode=point|linear|lanczos", PATTERN_NOISE, CASE_SWEEP, NULL },
  { "same-size", "NV12|RGBA 21x13 -> I420|Y444|VUYA address-mode=" ADDRESSES
    " premultiplied-alpha=false|true" TRANSLUCENT, PATTERN_NOISE, CASE_SWEEP, NULL },
  { "same-size", "NV12|YUY2|RGB|GRAY8 21x13 bt601|bt709 -> NV12|Y444|RGB|GRAY8 bt709" LINEAR_LIGHT,
    PATTERN_NOISE, CASE_SWEEP, NULL },
  { "same-size", "I420|P016_LE|GBR_12LE 67x9 -> NV12|Y444_16LE|RGB bt601 full",
    PATTERN_EXTREMES, CASE_SWEEP, NULL },
};
/* clang-format on */

const guint n_color_cases = G_N_ELEMENTS (color_cases);
