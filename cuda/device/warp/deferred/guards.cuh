/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The guard bands of a cube map. Many samples share each tap beyond a seam, and
 * few lanes of a warp need one at a time, so they are all made beforehand. */
#pragma once

#include "device/warp/params.cuh"

struct GuardedParams : WarpParams {
  CtsGuards guards[CTS_N_SOURCES]; /* in the work memory */

  static GuardedParams of (const CtsLaunch *launch);
};

/* Chooses the bands' width, and asks for their memory. A pyramid's first level
 * will @read so many samples beyond a seam, or 0 if there is none. */
void prepare_guards (const CtsStep *step, float read, CtsPrepared *prepared);

cudaError_t launch_guards (
    const CtsLaunch *launch, const GuardedParams &params);
