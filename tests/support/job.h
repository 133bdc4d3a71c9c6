/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Jobs written as text, so that tables are short and a failure names its job:
 *
 *   NV12 640x480 full -> 1280x720 filter-mode=linear
 *
 * Each side takes a format, a size, a matrix (bt601, bt709, bt2020), a range
 * (full, limited), a chroma site (left, center, top-left) and a pixel aspect
 * ratio (par:16/15). YUV is bt709, limited and left unless it says otherwise,
 * and the output is as the input. Words with = are the element's properties,
 * with arrays as in matrix=<1,0,0.5,0,1,0>. window:688x480+16+48 is a crop
 * meta.
 *
 * A side also takes a scan (progressive; interleaved; or alternate, which the
 * reference does not draw), one of EVERY_TRANSFER, one of EVERY_PRIMARIES, and
 * the nits that its HDR caps state (peak:4000). A matrix is only that: bt2020
 * has BT.709's primaries unless others are named. A peak does not carry over to
 * the output, nor a range between YUV, RGB and grey. lut-file names one of
 * pattern_lut()'s tables, lens-file one of pattern_lens()'s, and map-file one
 * of pattern_map()'s.
 */
#pragma once

#include "pattern.h"

#define YUV_8_FORMATS \
  "NV12|NV21|NV16|NV24|I420|YV12|Y42B|Y444|YUY2|UYVY|YVYU|VUYA|AYUV|A420"
#define YUV_DEEP_FORMATS \
  "P010_10LE|P012_LE|P016_LE|I420_10LE|I420_12LE|I422_10LE|I422_12LE|" \
  "Y444_10LE|Y444_12LE|Y444_16LE|v210|Y210|Y410"
#define GRAY_FORMATS "GRAY8|GRAY16_LE"
#define RGB_8_FORMATS \
  "RGBA|BGRA|ARGB|ABGR|RGBx|BGRx|xRGB|xBGR|RGB|BGR|RGBP|BGRP|GBR|GBRA"
#define RGB_DEEP_FORMATS \
  "GBR_10LE|GBR_12LE|RGB10A2_LE|BGR10A2_LE|ARGB64|RGBA64_LE"
#define EVERY_YUV_FORMAT YUV_8_FORMATS "|" YUV_DEEP_FORMATS
#define FORMATS_OF_1_22 \
  EVERY_YUV_FORMAT "|" GRAY_FORMATS "|" RGB_8_FORMATS "|" RGB_DEEP_FORMATS
/* All that the resampler takes, and those of them that caps can name. */
#define EVERY_RESAMPLER_FORMAT FORMATS_OF_1_22 "|GBR_16LE"
#if GST_CHECK_VERSION(1, 24, 0)
#define EVERY_FORMAT EVERY_RESAMPLER_FORMAT
#else
#define EVERY_FORMAT FORMATS_OF_1_22
#endif
#define EVERY_FILTER "filter-mode=point|linear|cubic|mitchell|lanczos|area"
#define ADDRESSES "auto|wrap|clamp|mirror|border"
#define EVERY_OUTPUT \
  "output-projection=flat|equirect|cylindrical|stereographic|fisheye"
#define SITES "left|center|top-left"
#define DIRECTIONS "identity|90r|180|90l|horiz|vert|ul-lr|ur-ll"
/* Both are in the order of GStreamer's numbers. */
#define EVERY_TRANSFER \
  "untagged|linear|gamma18|gamma20|gamma22|gamma709|gamma240m|srgb|gamma28|" \
  "log100|log316|gamma2020-12|gamma-adobe|gamma2020-10|pq|hlg|gamma601"
#define EVERY_PRIMARIES \
  "primaries:unknown|primaries:bt709|primaries:bt470m|primaries:bt470bg|" \
  "primaries:smpte170m|primaries:smpte240m|primaries:film|primaries:bt2020|" \
  "primaries:adobe|primaries:xyz|primaries:dci-p3|primaries:display-p3|" \
  "primaries:ebu3213"

/* Aborts on a word that it does not know, which is a mistake in the test. */
RefJob job_parse (const char *text);

/* Returns every job that the alternatives in @text spell, the last word
 * varying fastest: "NV12|I420 ... fit=cover|stretch" gives four. */
GPtrArray *job_expand (const char *text);

/* An input for the job. */
RefImage *pattern_for_job (const char *text, Pattern pattern);

/* Whether the read mode and the depths allow the texture unit's weights. */
gboolean job_allows_coarse_weights (const RefJob *job);

/* Whether the job's settings let the texture unit interpolate the picture. */
gboolean job_may_interpolate (const RefJob *job);

gboolean job_deinterlaces (const RefJob *job);

/* Too large for CTS_TEST_QUICK. */
gboolean job_is_huge (const RefJob *job);
