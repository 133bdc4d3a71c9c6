/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which tiles of a separable pass the border has a share in. Most are wholly
 * picture or wholly border, and need no sample's coverage. */
#pragma once

#include "device/kernel.h"

enum class Zone {
  PICTURE,
  EDGE,
  BORDER
};

class Zones
{
  /* By the input's axis: the outputs that are all picture, and those that may
   * have any. */
  CtsRange whole[2], seen[2];

  /* The outputs that read at least @margin inside the picture, where its taps
   * may be border. */
  static CtsRange find_inside (const CtsAxis &axis, double margin)
  {
    if (axis.address != CTS_ADDRESS_BORDER)
      return { axis.cover_lo, axis.cover_hi };
    const double p = (margin - axis.origin) / axis.step,
                 q = (axis.n_in - margin - axis.origin) / axis.step;
    return { (int) CLAMP (ceil (axis.step > 0 ? p : q), 0, axis.n_out),
      (int) CLAMP (ceil (axis.step > 0 ? q : p), 0, axis.n_out) };
  }

public:
  void init (const CtsPass &pass)
  {
    for (int a = 0; a < 2 && pass.has_border; a++) {
      whole[a] = { 0, INT_MAX };
      seen[a] = { INT_MAX, 0 };
      for (const CtsSource &source : pass.sources) {
        const CtsAxis &axis = source.axes[a];
        if (!source.count)
          continue;
        const double reach = (1 + axis.interlaced) * cts_axis_reach (&axis) + 2;
        const CtsRange inner = find_inside (axis, reach),
                       outer = find_inside (axis, -reach);
        whole[a] = { MAX (whole[a].lo, inner.lo),
          MIN (whole[a].hi, inner.hi < axis.n_out ? inner.hi : INT_MAX) };
        seen[a] = { MIN (seen[a].lo, outer.lo), MAX (seen[a].hi, outer.hi) };
      }
    }
  }

  /* The runs of @length outputs along axis @a of @pass that are not all
   * border. */
  static CtsRange find_shown (const CtsPass &pass, int a, int length)
  {
    const int n_out = cts_pass_axes (&pass)[a].n_out;
    Zones zones;
    zones.init (pass);
    const CtsRange seen =
        pass.has_border ? zones.seen[a] : CtsRange{ 0, n_out };
    const int end = cts_div_up (MIN (seen.hi, n_out), length);
    return { MIN (seen.lo / length, end), end };
  }

  static int count_shown (const CtsPass &pass, int a, int length)
  {
    const CtsRange shown = find_shown (pass, a, length);
    return shown.hi - shown.lo;
  }

  /* Those that have all their taps. Beyond a clamping edge they have one. */
  static int count_filtered (const CtsPass &pass, int a, int length)
  {
    const CtsAxis &axis = cts_pass_axes (&pass)[a];
    const int shown = count_shown (pass, a, length);
    return axis.address == CTS_ADDRESS_CLAMP
        ? (int) MIN (shown,
              (axis.n_in + axis.max_taps) / fabs (axis.step) / length + 2)
        : shown;
  }

  /* Of the tile at @x, @y, in the pass that has this @writer. */
  __device__ __forceinline__ Zone at (
      const CtsWriter &writer, int x, int y, int width, int height) const
  {
    if (!writer.has_border ||
        (x >= whole[0].lo && x + width <= whole[0].hi && y >= whole[1].lo &&
            y + height <= whole[1].hi))
      return Zone::PICTURE;
    return x + width <= seen[0].lo || x >= seen[0].hi ||
            y + height <= seen[1].lo || y >= seen[1].hi
        ? Zone::BORDER
        : Zone::EDGE;
  }
};

/* Gives a lane's 8 samples the coverage of their @zone, unless that is an edge.
 * Those of the border get its colour. */
static __device__ __forceinline__ void
fill_zone (Zone zone, const CtsColor &color, float (&pixels)[2][4][4],
    float (&coverages)[8])
{
#pragma unroll
  for (float &coverage : coverages)
    coverage = zone == Zone::PICTURE;
  if (zone == Zone::BORDER)
#pragma unroll
    for (int k = 0; k < 8; k++)
      cts_pixel_set_border (&color, pixels[k / 4][k % 4]);
}
