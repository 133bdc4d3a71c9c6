/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What separable maps and warps share: filters, grids and address modes. */
#pragma once

#include "map.h"

/* One component's samples along one axis of a frame. */
typedef struct {
  int pixels, samples, sub;
  double first_centre; /* in pixels */
} RefGrid;

/* How one component is read, and onto which grid. Indices are axes. */
typedef struct {
  const RefMap *map;
  RefGrid in[2], out[2];
  gint64 first[2], count[2]; /* the input samples that the picture holds */
  CtsFilter filter; /* never auto */
  gboolean antialias;
  gboolean interleaved; /* two fields, in alternate rows */
  int only_field; /* the one of them that every output row reads, or -1 */
} RefSampling;

/* What is read. */
typedef struct {
  const double *codes;
  const double *weights; /* by straight alpha; NULL where all are 1 */
  double border, border_weight;
} RefSource;

/* Reads the input's component @from onto the grid of the output's @onto. */
RefSampling ref_sampling_of (
    const RefJob *job, const RefMap *map, int from, int onto);

/* The sample that the tap at @index reads, or -1 for the border. */
int ref_sampling_fold (const RefSampling *sampling, int axis, gint64 index);

/* Whether taps in @row read the far side of an equirectangular picture. */
gboolean ref_sampling_is_over_pole (const RefSampling *sampling, gint64 row);

/* In pixels. */
double ref_grid_centre (const RefGrid *grid, int sample);

/* A position in pixels as one among the samples, with centres at i + 0.5. */
double ref_grid_locate (const RefGrid *grid, double position);

/* Not for point and area. */
double ref_filter_radius (CtsFilter filter);
double ref_filter_value (CtsFilter filter, double x);

/* How much a colour weighs under a straight @alpha from 0 to 1. */
double ref_alpha_weight (double alpha);
