/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What read.c asks of the readers of each kind of calibration. */
#pragma once

#include "cts.h"
#include "files/calibration/tree.h"

typedef struct {
  CtsLens lens; /* CTS_LENS_NONE: four coefficients that could be either */
  guint line;
  guint id; /* COLMAP's */
  char unsupported[96]; /* if not empty, what rules this camera out */
  gboolean lacks_tangential; /* those four are named k1 to k4 */
  char sources[480]; /* the keys that gave its values, for the log */
} CtsFileCamera;

/* Both readers append to an array of CtsFileCamera, in lens-camera's order. */

gboolean cts_colmap_recognize (const char *text);
/* Cuts up @text. */
gboolean cts_colmap_read (char *text, GArray *cameras, GError **error);

/* Any other kind, once it is a tree. */
gboolean cts_keyed_read (const CtsNode *root, GArray *cameras, GError **error);
