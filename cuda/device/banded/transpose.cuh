/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A quarter turn of 8-bit luma that needs no filter, inside the banded kernel.
 * A lane turns 16x8 bytes in its registers, so that a warp both reads and
 * writes 64 bytes of each row. */
#pragma once

#include "device/common/launch.cuh"
#include "device/common/store.cuh"
#include "device/common/wide.cuh"

struct Transposition {
  static constexpr int WIDTH = 64, HEIGHT = 256; /* of a block's input */

  bool active;
  /* Output o along the input's axis a reads sample first[a] + step[a] * o. */
  int first[2], direction[2], count[2];
  int left; /* the first wide texel */

  /* Returns whether pass 0 is such a turn. */
  bool init (const CtsLaunch *launch)
  {
    const CtsStep *step = launch->step;
    const CtsPass &pass = step->passes[0];
    if (!step->transposed || pass.kind != CTS_PASS_LUMA || pass.has_border ||
        cts_step_is_full (step) ||
        launch->io->reader.texel_mode != CTS_TEXELS_WIDE ||
        step->texture_memory != CTS_TEXTURE_PITCH ||
        step->in.format->components[0].word_bytes != 1 ||
        launch->io->writers[0].targets[0].wide_bytes != 1 ||
        step->color.converts)
      return false;

    for (int a = 0; a < 2; a++) {
      const CtsAxis &axis = pass.sources[CTS_SOURCE_MAIN].axes[a];
      const double last = axis.origin + axis.step * (axis.n_out - 1);
      if (!cts_axis_is_copy (&axis) || MIN (axis.origin, last) < 0 ||
          MAX (axis.origin, last) > axis.n_in)
        return false;
      first[a] = axis.lo + (int) axis.origin;
      direction[a] = axis.step > 0 ? 1 : -1;
      count[a] = axis.n_out;
    }
    left = MIN (first[0], first[0] + direction[0] * (count[0] - 1)) /
        CTS_WIDE_BYTES;
    return active = true;
  }

  void count_tiles (int *columns, int *rows) const
  {
    *columns = cts_div_up (count[0] + CTS_WIDE_BYTES - 1, WIDTH);
    *rows = cts_div_up (count[1], HEIGHT);
  }

  __device__ __forceinline__ void run (
      const CtsIo &io, int column, int row) const
  {
    const CtsTarget &target = io.writers[0].targets[0];
    const int texel =
        left + column * (WIDTH / CTS_WIDE_BYTES) + threadIdx.x % 4;
    const int x = row * HEIGHT + (threadIdx.y * 8 + threadIdx.x / 4) * 8;
    await_previous_kernel ();
    if (x >= count[1])
      return;

    uint32_t words[8][4];
#pragma unroll
    for (int i = 0; i < 8; i++)
      *(uint4 *) words[i] =
          WideTexels (io.reader, 0)
              .fetch_plain (texel, first[1] + direction[1] * (x + i));

#pragma unroll
    for (int b = 0; b < CTS_WIDE_BYTES; b++) {
      auto gather = [&] (int i) {
        const uint32_t pick = b % 4 * 0x11 + 0x40;
        return __byte_perm (
            __byte_perm (words[i][b / 4], words[i + 1][b / 4], pick),
            __byte_perm (words[i + 2][b / 4], words[i + 3][b / 4], pick),
            0x5410);
      };
      const uint2 run = { gather (0), gather (4) };
      const int y = (texel * CTS_WIDE_BYTES + b - first[0]) * direction[0];
      if ((unsigned) y >= (unsigned) count[0])
        continue;
      guint8 *to = target.data + (size_t) y * target.stride_bytes + x;
      if (x + 8 <= count[1]) {
        *(uint2 *) to = run;
        continue;
      }
#pragma unroll 1
      for (int i = 0; i < count[1] - x; i++)
        to[i] = (guint8) __byte_perm (run.x, run.y, i);
    }
  }
};
