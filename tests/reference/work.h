/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A job while the reference does it, and the filtering of its planes. */
#pragma once

#include "reference/color/space.h"
#include "reference/color/coding.h"
#include "sampling.h"

/* In codes: what is left of 0 after arithmetic in double precision. */
#define REF_NOTHING 1e-7

typedef struct {
  const RefJob *job;
  const RefImage *input;
  RefMap map;
  RefSpace from, to;
  RefConversion conversion;
  gboolean linear_light; /* asked for, and the job does more than copy */
  double border[4]; /* in the output's codes */
  double border_weight;
  double *weights; /* of the input's pixels; NULL where alpha weighs nothing */
} RefWork;

gsize ref_size_of (const RefComponent *component);
double *ref_flat_plane_new (const RefComponent *like, double value);

/* How much each pixel of @image weighs under straight alpha. */
double *ref_alpha_weights_new (const RefImage *image);

/* Filters @source, on the grid of the input's @from, onto the output's @onto.
 */
RefComponent ref_filter_plane (
    const RefJob *job, const RefMap *map, int from, int onto, RefSource source);

/* Filters one of the input's components. Those that it lacks are flat on the
 * grid of its first: neutral chroma, and opaque alpha. */
RefComponent ref_filter_component (
    const RefWork *work, int from, int onto, RefSource source);
