/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Composes the placement settings into one map, in double precision. Positions
 * are in pixels from their frame's top-left edge. */
#pragma once

#include "plan/geometry/cameras/projection-setup.h"

G_BEGIN_DECLS

/* A kernel as wide as this many pictures only costs time. */
#define CTS_MAX_PICTURES_A_PIXEL 16

/* A reduced copy. Each of its planes is made from all of the picture's samples
 * in that plane, so address modes act at the same places in both. */
typedef struct {
  int size[2], margin[2]; /* in pixels; the margin is on both sides */
  CtsLayout original;
} CtsReduction;

typedef struct {
  double picture_lo[2], picture_hi[2]; /* in the input frame */
  /* The same before any region is cut out. An empty one is all border. */
  double cropped_lo[2], cropped_hi[2];
  bool is_region, is_empty;
  CtsAddress address[2]; /* along the input's x and y */
  /* From the output to the input frame; w is positive on the side drawn. */
  CtsMatrix to_input;
  /* Unless its sensor is none, @to_input leads only to this camera's view. */
  CtsCamera camera;
  bool wraps; /* the picture is a whole sphere, with no edges */
  /* The step's output, or its input, is a reduced copy of the picture. */
  bool reduces, is_reduced;
  CtsReduction reduction;

  /* Whether the output shows more than the part of the picture that was chosen
   * with src-corners, or than a camera's view. If so, that part is the unit
   * square of @to_mask, whose axes are turned like the input's. */
  bool masked;
  CtsMatrix to_mask;
} CtsGeometry;

/* @settings must have passed cts_settings_check(). */
gboolean cts_geometry_init (CtsGeometry *geometry, const CtsSettings *settings,
    const CtsLayout *in, const CtsLayout *out, GError **error);

G_END_DECLS
