/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Test pictures. */
#pragma once

#include "reference/reference.h"

typedef enum {
  /* Any code anywhere. Alpha has opaque, transparent and noisy patches. */
  PATTERN_NOISE,
  PATTERN_EXTREMES, /* only the lowest and highest codes: the most overshoot */
  PATTERN_FLAT, /* one code for each component, by the seed */
  PATTERN_GREY, /* the middle code */
  PATTERN_WHITE, /* the highest code */
  PATTERN_LUMA_235, /* at 8 bits, with neutral chroma */
  PATTERN_BARS, /* eight colour bars */
  PATTERN_0_200, /* columns of 0 and 200 */
  PATTERN_0_255, /* columns of 0 and 255 */
  PATTERN_CHROMA_RAMP, /* U[k] = 64 + 8k */
  PATTERN_LUMA_RAMP, /* code x in column x, with neutral chroma */
  PATTERN_STROKES, /* white on transparent black */
  PATTERN_ZONE_PLATE, /* in 8-bit luma, with neutral chroma */
  PATTERN_SCENE, /* like a photograph: amplitude falls as 1/f; never transparent
                  */
  PATTERN_CHECKERBOARD, /* of single samples, at the lowest and highest codes */
  PATTERN_DOT, /* the highest code in the middle sample, and 0 elsewhere */
  PATTERN_FRAMED, /* the middle code, inside 8 pixels of noise on every side */
  PATTERN_FIELDS, /* even rows at a quarter of the codes, odd at three quarters
                   */
  PATTERN_BLACK_AND_WHITE, /* a checkerboard of pixels, by the range; opaque */
  PATTERN_PREMULTIPLIED, /* the scene in RGB, times an alpha well below 1 */
} Pattern;

RefImage *pattern_new (Pattern pattern, const GstVideoInfo *info, guint32 seed);

#define EVERY_LUT "lut-file=identity|1d|3d|both|domains"

/* CTS_N_LUTS tables that last as long as the program: one of EVERY_LUT, or
 * "invert". Aborts on any other name. */
const CtsLutTable *pattern_lut (const char *name);

/* All are calibrated at 64x48. "wide", a pinhole, is at 1920x1080. */
#define UNFOLDED_LENSES \
  "lens-file=barrel|rational|prism|tilted|stereo|fisheye|fisheye-stereo"
#define EVERY_LENS UNFOLDED_LENSES "|unsized|folding|folding-fisheye"

CtsLens pattern_lens (const char *name);

/* Maps of 40x32 into 64x48, which last as long as the program: "waves";
 * "holes", the same with NaN in it; and "jump", which reads column x up to 19,
 * and x + 24 from there on. */
const RefPoints *pattern_map (const char *name);

/* One @frame of a stream that has patches of still noise, of new noise and of a
 * sliding scene. */
RefImage *pattern_new_moving (
    const GstVideoInfo *info, guint32 seed, int frame);
