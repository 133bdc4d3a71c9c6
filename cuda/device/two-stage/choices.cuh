/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is worked out once for a step of the two-stage kernel. */
#pragma once

#include "device/two-stage/rows.cuh"

namespace two_stage
{

struct Choices {
  Quads quads;
  Taking taking;
  bool is_fine; /* weights and rows have two parts */
  bool is_long; /* as in Precision */
  bool mixes; /* see Mix */
  bool is_roomy; /* as in find_across() */
  int slabs;
  CtsRange
      shown[CTS_MAX_PASSES]; /* the bands of rows that are not all border */
  Division across[CTS_MAX_PASSES];
  struct {
    int channels, first_quad, n_quads;
    Division down;
  } rows[CTS_MAX_PASSES][CTS_N_SOURCES];
};

inline int
count_bands (const CtsStep *step, int p, int a)
{
  return p < step->n_passes
      ? cts_div_up (cts_pass_axes (&step->passes[p])[a].n_out, FRAGMENT)
      : 0;
}

inline int
count_texel_quads (const CtsStep *step, const Choices &choices, int s)
{
  const int word_bytes =
      step->in.format->components[cts_source_first (s)].word_bytes;
  return takes_pixels (choices.taking)
      ? 1
      : CTS_WIDE_BYTES / spread_bytes (word_bytes) / QUAD_SAMPLES;
}

cudaError_t launch_stages (const CtsLaunch *launch);

} // namespace two_stage
