/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The footprint of one sample of a warp, and the sum of its taps. */
#pragma once

#include "sampling.h"

typedef struct {
  const RefSampling *sampling;
  const RefSource *source;
  gboolean is_flat; /* the whole picture */
  double longer_side;
} RefWarp;

/* The shape of one output sample among the input's samples. */
typedef struct {
  double jacobian[2][2];
  double narrowing[2][2]; /* S^-1 */
  double reach[2];
  gboolean widened;
  gboolean may_turn; /* its kernel may lie along the output's axes instead */
} RefFootprint;

typedef struct {
  double total, weighed_total, sum;
  double lowest, highest;
} RefSums;

gboolean ref_find_footprint (
    const RefSampling *sampling, const double at[2], RefFootprint *footprint);

void ref_sums_add (
    RefSums *sums, double weight, double code, double alpha_weight);

void ref_add_taps (const RefWarp *warp, const RefFootprint *footprint,
    const double u[2], RefSums *sums);

/* The mean at @u if the kernel lies along the output's axes, less @upright. */
double ref_turned_excess (const RefWarp *warp, RefFootprint footprint,
    const double u[2], double upright);
