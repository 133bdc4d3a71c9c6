/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The one table of what files call each value. */
#pragma once

#include <glib.h>

typedef enum {
  CTS_KEY_MATRIX,
  CTS_KEY_FX,
  CTS_KEY_FY,
  CTS_KEY_CX,
  CTS_KEY_CY,
  CTS_KEY_SKEW,
  CTS_KEY_INTRINSICS_SECTION,
  CTS_KEY_DISTORTION,
  CTS_KEY_K1, /* the first of OpenCV's 14 coefficients, in its order */
  CTS_KEY_DISTORTION_MODEL = CTS_KEY_K1 + 14,
  CTS_KEY_CAMERA_MODEL,
  CTS_KEY_IS_FISHEYE,
  CTS_KEY_OTHER_MODEL,
  CTS_KEY_PROJECTION,
  CTS_KEY_PROJECTION_OR_POSE,
  CTS_KEY_RECTIFICATION,
  CTS_KEY_ROTATION,
  CTS_KEY_TRANSLATION,
  CTS_KEY_SIZE,
  CTS_KEY_WIDTH,
  CTS_KEY_HEIGHT,
  CTS_KEY_BARE_WIDTH,
  CTS_KEY_BARE_HEIGHT,
  CTS_KEY_VAGUE_WIDTH,
  CTS_KEY_VAGUE_HEIGHT,
} CtsKey;

/* Folded as by cts_document_fold(), with spaces between. */
const char *cts_key_spellings (CtsKey key);
