/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns a calibration into a camera, and chooses how much its view shows. */
#pragma once

#include "plan/geometry/cameras/projections.h"
#include "plan/geometry/matrix.h"

typedef struct {
  CtsRect window; /* the frame after the crop meta */
  double lo[2], hi[2]; /* the picture in the whole frame */
  /* What stands for the picture in placement: more, if a region overhangs. */
  double start[2], size[2];
  double par;
} CtsPicture;

/* The camera of a calibration, whose view it does not set. @matrix
 * takes rays of the unturned view to the window's pixels. */
gboolean cts_lens_init (CtsCamera *camera, CtsMatrix *matrix,
    CtsMatrix *rectify, const CtsSettings *settings, const CtsPicture *picture,
    GError **error);
