/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Adding input samples to a tile. Each adds the outer product of two rows of
 * weights, which come from a table by its place in the tile. The tensor cores
 * sum those. */
#pragma once

#include "device/common/mma.cuh"
#include "device/warp/splat/params.cuh"

namespace splat
{
namespace
{

/* In shared memory. It has an entry for each phase of each cell between two
 * outputs, and one more. */
struct Table {
  Entry *entries;
  int cells, phases;

  __device__ __forceinline__ Part *parts () const
  {
    return (Part *) (entries + cells * phases + 1);
  }
};

__device__ __forceinline__ float
weight_at (const WarpParams &params, float x)
{
  const CtsWarp &warp = params.warp;
  if (warp.filter == CTS_FILTER_AREA)
    return cts_saturate (
        (.5f - fabsf (x)) * cts_reciprocal (params.tiling.ramp) + .5f);
  return warp.filter == CTS_FILTER_LANCZOS ? cts_lanczos (x)
                                           : cts_cubic_at (&warp.cubic, x);
}

/* From one cell to the next, the weights move along by one output. */
__device__ __forceinline__ void
fill_table (const WarpParams &params, const Table &table)
{
  const float reach = splat_reach (params.warp);
#pragma unroll 1
  for (int i = threadIdx.y * WARP_SIZE + threadIdx.x;
       i < table.phases * Entry::COPIES; i += blockDim.y * WARP_SIZE) {
    const float place =
        (i - .5f * (Entry::COPIES - 1)) / (table.phases * Entry::COPIES) -
        reach;
    uint4 *to = table.entries->copies + i, row = {};
#pragma unroll 1
    for (int cell = 0; cell < table.cells;
         cell++, to += table.phases * Entry::COPIES) {
      const float weight = cell < 2 * reach && (cell || i >= Entry::COPIES)
          ? weight_at (params, place + cell)
          : 0;
      *to = row = { __byte_perm (
                        as_bits (__float2half2_rn (weight)), row.x, 0x5410),
        __byte_perm (row.x, row.y, 0x5432), __byte_perm (row.y, row.z, 0x5432),
        __byte_perm (row.z, row.w, 0x5432) };
    }
    if (i < Entry::COPIES)
      *to = {};
  }
}

/* Word m gives lane 4g + t element g of the rows at the @address of lanes 8m +
 * 2t and 8m + 2t + 1. */
__device__ __forceinline__ uint4
load_rows (uint32_t address)
{
  uint4 rows;
  asm volatile(
      "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
      : "=r"(rows.x), "=r"(rows.y), "=r"(rows.z), "=r"(rows.w)
      : "r"(address));
  return rows;
}

/* Gives lane 4g + t the first halves of the @pair in lanes 8t + @m and 8t + 4 +
 * @m, and then their second halves. A product does that faster than shuffles.
 */
__device__ __forceinline__ uint2
spread (uint32_t pair, int m)
{
  const uint32_t one =
      threadIdx.x % 4 == m ? as_bits (__floats2half2_rn (1, 0)) : 0;
  uint2 both;
  asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, "
      "{%4}, {%5,%5};"
      : "=r"(both.x), "=r"(both.y)
      : "r"(one), "r"(one << 16), "r"(pair), "r"(0));
  return both;
}

/* A warp's place among those that share a tile's rounds. */
struct Sharer {
  int index, count;
};

/* Weighted sums of N channels over a tile. Lane 4g + t holds outputs 2t and 2t
 * + 1 of row g. */
template <int N>
class Sums
{
  float sums[N / 2 + 1][4] = {}; /* channel N is the weights' own */

public:
  /* Each lane has the @values of a quad, by row, and its @own middle. */
  __device__ __forceinline__ void add (const Table &table, const Patch &patch,
      float2 own, const uint32_t (&values)[N][2])
  {
    const int copy = threadIdx.x % Entry::COPIES;
    const int lane = 4 * copy + threadIdx.x / Entry::COPIES;
    const float2 middle = { __shfl_sync (~0u, own.x, lane),
      __shfl_sync (~0u, own.y, lane) };
    const float places[2] = { patch.at (0, middle.x, middle.y),
      patch.at (1, middle.x, middle.y) };
    /* Subnormal numbers are their own bits, which spares the conversions. */
    const float size =
        __uint_as_float (table.cells * table.phases * sizeof (Entry));
    const float start =
        __uint_as_float (__cvta_generic_to_shared (table.entries) +
            sizeof (Entry) - sizeof (uint4) * copy - sizeof (uint4) / 2);
    auto weights = [&] (int a, int x, int y) {
      const float *slopes = patch.terms[a] + 1;
      const float place = cts_saturate (places[a] +
          (x - .5f) * (x == y ? slopes[0] + slopes[1] : slopes[0] - slopes[1]));
      return load_rows (
          (__float_as_uint (fmaf (place, size, start)) & -sizeof (Entry)) |
          sizeof (uint4) * copy);
    };

#pragma unroll
    for (int y = 0; y < 2; y++) {
      const uint4 across[2] = { weights (0, 0, y), weights (0, 1, y) },
                  down[2] = { weights (1, 0, y), weights (1, 1, y) };
#pragma unroll
      for (int k = 0; k < 2 * (N / 2 + 1); k++) {
        const int m = k % 2 * 2;
        uint4 left[2] = {};
#pragma unroll
        for (int i = 0; i < 4; i++) {
          const int c = k / 2 * 2 + i % 2;
          const uint2 both =
              c < N ? spread (values[min (c, N - 1)][y], m + i / 2) : uint2{};
#pragma unroll
          for (int x = 0; x < 2 && c <= N; x++) {
            const uint32_t weight = (&down[x].x)[m + i / 2];
            (&left[x].x)[i] = c < N ? as_bits (__hmul2 (as_halves (weight),
                                          as_halves ((&both.x)[x])))
                                    : weight;
          }
        }
#pragma unroll
        for (int x = 0; x < 2; x++)
          multiply (
              sums[k / 2], left[x], (&across[x].x)[m], (&across[x].x)[m + 1]);
      }
    }
  }

  /* Gives the first of the warps that share a tile the sums of them all. Each
   * warp's are of differences from its own @centres. */
  __device__ __forceinline__ void join (
      const Table &table, int sharer, const float (&centres)[N])
  {
    const int group = threadIdx.y / SHARERS;
    Part &part = table.parts ()[group];
#pragma unroll 1
    for (int turn = SHARERS - 1; turn >= 0; turn--) {
      if (turn == sharer && turn < SHARERS - 1) {
        const float2 weights = part.sums[N][threadIdx.x];
#pragma unroll
        for (int c = 0; c <= N; c++) {
          const float2 others = part.sums[c][threadIdx.x];
          const float shift = c < N ? part.centres[c] - centres[c] : 0;
          sums[c / 2][c % 2 * 2] += others.x + shift * weights.x;
          sums[c / 2][c % 2 * 2 + 1] += others.y + shift * weights.y;
        }
        __syncwarp ();
      }
#pragma unroll
      for (int c = 0; c <= N && turn == sharer; c++) {
        part.sums[c][threadIdx.x] = { sums[c / 2][c % 2 * 2],
          sums[c / 2][c % 2 * 2 + 1] };
        if (c < N && threadIdx.x == 0)
          part.centres[c] = centres[c];
      }
      asm volatile("bar.sync %0, %1;" ::"r"(1 + group), "n"(SHARERS * WARP_SIZE)
                   : "memory");
    }
  }

  __device__ __forceinline__ float mean (int c, int i) const
  {
    return sums[c / 2][c % 2 * 2 + i] *
        cts_reciprocal (sums[N / 2][N % 2 * 2 + i]);
  }
};

} // namespace
} // namespace splat
