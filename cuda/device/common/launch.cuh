/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Launching a kernel over all passes, and overlapping it with the one before.
 */
#pragma once

#include <type_traits>

#include "device/kernel.h"

constexpr int WARP_SIZE = 32;

template <int N>
using Count = std::integral_constant<int, N>;

static __device__ __forceinline__ int
least_in_warp (int value)
{
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync (~0u, value);
#else
#pragma unroll
  for (int d = 1; d < WARP_SIZE; d *= 2)
    value = min (value, __shfl_xor_sync (~0u, value, d));
  return value;
#endif
}

/* The passes' tiles, stacked into one grid of blocks. */
struct LaunchGrid {
  int columns[CTS_MAX_PASSES], rows[CTS_MAX_PASSES];

  void add (int pass, int n_columns, int n_rows)
  {
    columns[pass] = n_columns;
    rows[pass] = n_rows;
  }

  __host__ __device__ int count () const
  {
    return columns[0] * rows[0] + columns[1] * rows[1];
  }

  /* Pass 1 is never the wider. If it is half as wide or less, two of its rows
   * share a row of the grid. */
  __host__ __device__ bool folds () const
  {
    return 2 * columns[1] <= columns[0];
  }

  __host__ __device__ int height () const
  {
    return rows[0] + (folds () ? (rows[1] + 1) / 2 : rows[1]);
  }

  dim3 grid () const
  {
    return dim3 (columns[0], height ());
  }

  /* False for a block with no tile. If the passes are @interleaved, tiles of
   * both that lie in one place run at about one time. */
  __device__ __forceinline__ bool locate (uint3 block, int *pass, int *column,
      int *row, bool interleaved = false) const
  {
    *column = block.x;
    *row = block.y;
    if (interleaved) {
      const unsigned all = height (), n = all - rows[0],
                     before = block.y * n / all;
      *row = (block.y + 1) * n / all > before ? rows[0] + before
                                              : block.y - before;
    }
    *pass = *row >= rows[0];
    if (!*pass)
      return true;
    *row -= rows[0];
    if (folds ()) {
      int second = *column >= columns[1];
      *row = 2 * *row + second;
      *column -= second ? columns[1] : 0;
    }
    return *column < columns[1] && *row < rows[1];
  }
};

template <typename Tables, typename Visit>
static void
for_each_axis (const CtsStep *step, Tables *tables, Visit visit)
{
  for (int p = 0; p < step->n_passes; p++)
    for (int s = 0; s < CTS_N_SOURCES; s++)
      for (int a = 0; a < 2 && step->passes[p].sources[s].count; a++)
        visit (step->passes[p].sources[s].axes[a], tables->axes[p][s][a]);
}

template <typename Params>
static cudaError_t
launch_kernel (void (*kernel) (Params), dim3 grid, dim3 block,
    const CtsLaunch *launch, const Params &params, size_t shared_bytes = 0)
{
  cudaLaunchAttribute overlap = {};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config = { grid, block, shared_bytes, launch->stream,
    &overlap, launch->overlap ? 1u : 0u };
  void *arguments[] = { const_cast<Params *> (&params) };
  ++*launch->n_launches;
  return cudaLaunchKernelExC (&config, (const void *) kernel, arguments);
}

/* Every thread of an overlapping kernel calls this before it touches a frame,
 * or reads a table that neither a stamp nor an earlier frame vouches for.
 * Tables must not be read by __ldg(), which may be moved ahead of the wait. The
 * next kernel is let in only after the wait, so that at most two that touch
 * frames are in flight and none starts with a texture cache older than its
 * input. */
static __device__ __forceinline__ void
await_previous_kernel ()
{
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/* A kernel that touches no frame may call this before its wait. */
static __device__ __forceinline__ void
admit_next_kernel ()
{
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/* Asks the L2 for part of a kernel's input, whole rows at a time, while the
 * kernel before is still running. That is safe even if the other kernel is
 * writing it: writes go through the same cache. */
struct Prefetch {
  const guint8 *data;
  int stride_bytes, row_bytes, rows;
  float rows_per_tile;

  /* Later blocks ask for what they are about to read anyway, which slows a
   * kernel that does little but read. So it asks for only this much of a frame.
   */
  static constexpr double HEAD_BYTES = 16e6;

  /* Covers what @axes read of component @c, shared among @tiles blocks. */
  void init (const CtsLaunch *launch, int c, const CtsAxis axes[2], int tiles,
      double most_bytes = INFINITY)
  {
    const CtsComponent component = launch->step->in.format->components[c];
    int lo[2], hi[2];
    for (int a = 0; a < 2; a++) {
      double p = axes[a].origin, q = p + axes[a].step * (axes[a].n_out - 1);
      lo[a] = axes[a].lo + (int) CLAMP (MIN (p, q), 0, axes[a].n_in);
      hi[a] = axes[a].lo + (int) CLAMP (MAX (p, q) + 1, 0, axes[a].n_in);
    }
    int first = lo[0] * component.word_bytes / 16 * 16;
    stride_bytes = (int) launch->src->stride_bytes[component.plane];
    data = launch->src->data[component.plane] + (gsize) lo[1] * stride_bytes +
        first;
    row_bytes = (hi[0] * component.word_bytes - first) / 16 * 16;
    bool skips_rows = fabs (axes[1].step) > axes[1].max_taps;
    rows = launch->overlap && row_bytes > 0 && !skips_rows ? hi[1] - lo[1] : 0;
    rows_per_tile = (float) rows / (float) tiles;
    rows = (int) MIN (rows,
        launch->step->in.height * most_bytes /
            (double) cts_layout_count_bytes (&launch->step->in) /
            cts_format_sub (launch->step->in.format, c, 1));
  }

  __device__ __forceinline__ void issue (int tile, int thread) const
  {
#if __CUDA_ARCH__ >= 900
    int row = (int) (tile * rows_per_tile) + thread;
    if (row < min ((int) ((tile + 1) * rows_per_tile), rows))
      asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(
                       data + (size_t) row * stride_bytes),
          "r"(row_bytes));
#endif
  }
};

/* A kernel's own choices, in the room that it has for them. */
template <typename Choices, typename Prepared>
static auto &
choices_in (Prepared *prepared)
{
  static_assert (sizeof (Choices) <= sizeof prepared->own);
  return *(
      std::conditional_t<std::is_const_v<Prepared>, const Choices, Choices> *)
              prepared->own;
}
