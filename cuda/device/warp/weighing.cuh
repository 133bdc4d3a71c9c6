/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The quickest way that serves for a kernel whose taps are inside the picture.
 */
#pragma once

#include "device/warp/params.cuh"

enum Weighing {
  NATURAL, /* its stretch is too little to show */
  UPRIGHT,
  TILTED, /* to first order in the stretch's cross term */
  LEANING,
};

static __host__ __device__ __forceinline__ Weighing
weighing_of (const CtsWarp &warp, const CtsStretch &stretch)
{
  /* Neither moves a sample of a photograph by 6 of 255. */
  constexpr float LEAST_STRETCH = .02f, MOST_TILT = .28f;
  if (!(stretch.xx + stretch.yy > 2 + LEAST_STRETCH))
    return NATURAL;
  if (cts_stretch_is_upright (&stretch))
    return UPRIGHT;
  return warp.radius == 2 &&
          fabsf (stretch.xy) <= MOST_TILT * fminf (stretch.xx, stretch.yy)
      ? TILTED
      : LEANING;
}
