/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes each level of a pyramid from the one before, in a launch of its own. A
 * block reads a square of quads, one for each sample that it makes and some
 * around those. It filters them across by shuffles, and down through shared
 * memory. */
#include "device/warp/pyramid/pyramid.cuh"
#include "device/warp/sampler.cuh"

namespace
{

constexpr int WARPS = 8,
              EACH = WARP_SIZE / WARPS; /* rows of quads for a warp */
constexpr int REACH = Pyramid::REACH, SIDE = WARP_SIZE - 2 * REACH;

/* Of the tap @i + 0.5 from the centre. They are a least-squares fit to what a
 * cubic needs of a level that is twice as fine as the output: no aliasing, and
 * a flat response after the bilinear fetch. */
__device__ __forceinline__ constexpr float
weight_of (int i)
{
  constexpr float WEIGHTS[] = { .55668f, .08227f, -.14346f, -.02653f, .03104f };
  return WEIGHTS[i < 0 ? -1 - i : i];
}

struct Params : PyramidParams {
  CtsAtlas atlases[CTS_N_SOURCES];
  int level;
};

/* For a whole warp, each of whose lanes has two taps of a row. */
__device__ __forceinline__ float
filter_across (float left, float right)
{
  float sum = weight_of (0) * (left + right);
#pragma unroll
  for (int d = 1; d <= REACH; d++)
    sum += __shfl_up_sync (~0u,
               weight_of (2 * d) * left + weight_of (2 * d - 1) * right, d) +
        __shfl_down_sync (
            ~0u, weight_of (2 * d - 1) * left + weight_of (2 * d) * right, d);
  return sum;
}

using Rows = float[2 * WARP_SIZE][WARP_SIZE];

/* A warp's rows of quads. Each lane reads a column of them from its @first. */
template <bool SEAMS, int SOURCE, int COUNT>
struct Strip {
  const Params &params;
  const int cell;
  const int2 first;
  Rows *const rows; /* by component */
  const CtsFace part = find_part (params.warp, params.planes[SOURCE], cell);

  /* Filters row @r of the taps, which have their components from @from on. */
  __device__ __forceinline__ void keep (
      int r, const float *left, const float *right, int from) const
  {
#pragma unroll
    for (int i = 0; i < COUNT; i++)
      rows[i][2 * EACH * threadIdx.y + r][threadIdx.x] =
          filter_across (left[from + i], right[from + i]);
  }

  __device__ __forceinline__ void keep_quad (
      const CtsSampler &sampler, int r, const CtsQuad &asked) const
  {
    float taps[2][2][4];
    cts_sample_take_quad (&sampler, &asked, taps);
#pragma unroll
    for (int k = 0; k < 4; k++)
      CTS_EACH_COMPONENT (&sampler, c)
        taps[k / 2][k % 2][c] = taps[k / 2][k % 2][c] *
            cts_sample_gain (&sampler, 0) * cts_sample_gain (&sampler, 1);
#pragma unroll
    for (int k = 0; k < 2; k++)
      keep (2 * r + k, taps[k][0], taps[k][1], sampler.first);
  }

  template <Words WORDS>
  __device__ __forceinline__ void read_frame () const
  {
    const CtsFetcher fetcher = { params.io.reader, WORDS, Planes::ANY };
    CtsSampler sampler = sampler_of<SOURCE, COUNT, false> (params, fetcher);
    sampler.has_face = SEAMS;
    sampler.face = part;
    sampler.guards = &params.guards[SOURCE];
    const int x = part.first[0] + 2 * first.x, y = part.first[1] + 2 * first.y;

    if (__all_sync (~0u, cts_sample_is_inside (&sampler, x, y, 2, 2 * EACH))) {
      CtsQuad asked[EACH];
#pragma unroll
      for (int r = 0; r < EACH; r++)
        cts_ask_quad (&fetcher, sampler.first, COUNT,
            cts_sample_corner (&sampler, 0, x),
            cts_sample_corner (&sampler, 1, y + 2 * r), &asked[r]);
#pragma unroll
      for (int r = 0; r < EACH; r++)
        keep_quad (sampler, r, asked[r]);
    } else if (SEAMS) {
#pragma unroll 1
      for (int r = 0; r < 2 * EACH; r++) {
        CtsSample taps[2] = {};
#pragma unroll
        for (int k = 0; k < 2; k++)
          cts_sample_tap (&sampler, &taps[k], x + k, y + r, 1);
        keep (r, taps[0].pixel, taps[1].pixel, sampler.first);
      }
    } else {
#pragma unroll 1
      for (int r = 0; r < EACH; r++) {
        CtsGroup group = { {}, { x + 1.f, y + 2 * r + 1.f } };
        cts_group_fold (&sampler, &group);
        keep_quad (sampler, r, group.quad);
      }
    }
  }

  /* N rows of taps from row @r on, @spacing apart. */
  template <int N>
  __device__ __forceinline__ void read_rows (const Level<SEAMS> &level,
      float2 corner, float spacing, int r, bool is_held) const
  {
    float2 places[2 * N];
    float4 texels[2 * N];
#pragma unroll
    for (int k = 0; k < 2 * N; k++)
      places[k] = { corner.x + spacing * (k % 2),
        corner.y + spacing * (r + k / 2) };
    level.template fetch<COUNT> (places, is_held, texels);
#pragma unroll
    for (int k = 0; k < N; k++)
      keep (r + k, &texels[2 * k].x, &texels[2 * k + 1].x, 0);
  }

  __device__ __forceinline__ void read_level () const
  {
    const Level<SEAMS> level (params, SOURCE, params.level - 1, cell);
    const float spacing = 1 << (params.level - 1);
    const float2 corner = { part.first[0] + spacing * (2 * first.x + .5f),
      part.first[1] + spacing * (2 * first.y + .5f) };
    const bool is_held = __all_sync (~0u,
        level.holds (corner) &&
            level.holds (
                { corner.x + spacing, corner.y + spacing * (2 * EACH - 1) }));

    if (is_held || !SEAMS)
      read_rows<2 * EACH> (level, corner, spacing, 0, is_held);
    else
#pragma unroll 1
      for (int r = 0; r < 2 * EACH; r += 2)
        read_rows<2> (level, corner, spacing, r, false);
  }
};

template <int COUNT>
__device__ __forceinline__ void
store_texel (const CtsAtlas &atlas, int x, int y, const float (&channels)[4])
{
  constexpr int N = COUNT + (COUNT == 3);
  struct alignas (N * sizeof (half)) Halves {
    half each[N];
  } halves;
  struct alignas (N * sizeof (float)) Floats {
    float each[N];
  } floats;
  void *row = (guint8 *) atlas.data + y * atlas.stride_bytes;
#pragma unroll
  for (int i = 0; i < N; i++)
    halves.each[i] = floats.each[i] = channels[i];
  if (atlas.shape.channel_bits == 16)
    ((Halves *) row)[x] = halves;
  else
    ((Floats *) row)[x] = floats;
}

/* LINEAR words are those of the level before. */
template <Words WORDS, bool SEAMS, int SOURCE, int COUNT>
__device__ __forceinline__ void
make_tile (const Params &params, int cell, Rows *rows)
{
  const Pyramid &pyramid = params.pyramids[SOURCE];
  const int extents[2] = { pyramid.extent (params.level, 0),
    pyramid.extent (params.level, 1) };
  const int left = blockIdx.x * SIDE, top = blockIdx.y * SIDE;
  const int x = left + threadIdx.x - REACH, y = top + EACH * threadIdx.y;
  if (left >= extents[0] || top >= extents[1])
    return;

  /* Lanes past the last that counts repeat it. */
  const Strip<SEAMS, SOURCE, COUNT> strip = { params, cell,
    { min (x, extents[0] + REACH) - Pyramid::MARGIN,
        y - REACH - Pyramid::MARGIN },
    rows };
  if (y >= extents[1] + 2 * REACH)
    ;
  else if constexpr (WORDS == Words::LINEAR)
    strip.read_level ();
  else
    strip.template read_frame<WORDS> ();
  __syncthreads ();
  if (x < left || x >= min (left + SIDE, extents[0]) || y >= top + SIDE)
    return;

  const int2 corner = pyramid.corner (params.level, cell);
  float sums[EACH][4] = {};
#pragma unroll
  for (int i = 0; i < COUNT; i++)
#pragma unroll
    for (int k = 0; k < 2 * EACH + 4 * REACH; k++) {
      const float value = rows[i][2 * EACH * threadIdx.y + k][threadIdx.x];
#pragma unroll
      for (int r = 0; r < EACH; r++)
        if (k >= 2 * r && k - 2 * r <= 4 * REACH + 1)
          sums[r][i] += weight_of (k - 2 * (r + REACH) - 1) * value;
    }
#pragma unroll
  for (int r = 0; r < EACH; r++)
    if (y + r < extents[1])
      store_texel<COUNT> (
          params.atlases[SOURCE], corner.x + x, corner.y + y + r, sums[r]);
}

/* The main source has COUNT components. Only beside one is there chroma. */
template <Words WORDS, bool SEAMS, int COUNT>
__global__ void
__launch_bounds__ (WARPS *WARP_SIZE, COUNT > 1 ? 2 : 4)
    halve_kernel (const __grid_constant__ Params params)
{
  __shared__ Rows rows[COUNT + (COUNT == 1)];
  const int sources = 1 + (params.pyramids[CTS_SOURCE_CHROMA].texture != 0);
  const int parts = gridDim.z / sources;

  await_previous_kernel ();
  if (blockIdx.z < parts)
    make_tile<WORDS, SEAMS, CTS_SOURCE_MAIN, COUNT> (params, blockIdx.z, rows);
  else if constexpr (COUNT == 1)
    make_tile<WORDS, SEAMS, CTS_SOURCE_CHROMA, 2> (
        params, blockIdx.z - parts, rows);
}

template <Words WORDS, bool SEAMS>
auto
find_instance (const CtsStep *step)
{
  const int count = step->passes[0].sources[CTS_SOURCE_MAIN].count;
  return count == 1 ? halve_kernel<WORDS, SEAMS, 1>
                    : (count == 3 ? halve_kernel<WORDS, SEAMS, 3>
                                  : halve_kernel<WORDS, SEAMS, 4>);
}

template <Words WORDS>
auto
find_kernel (const CtsStep *step)
{
  return cts_warp_has_seams (&step->warp) ? find_instance<WORDS, true> (step)
                                          : find_instance<WORDS, false> (step);
}

} // namespace

cudaError_t
launch_halving (const CtsLaunch *launch, const PyramidParams &common)
{
  const CtsStep *step = launch->step;
  const CtsPrepared *prepared = launch->prepared;
  Params params = { common };
  const Pyramid &main = params.pyramids[CTS_SOURCE_MAIN];
  const auto first = prepared->gathers && reads_fields (step, prepared)
      ? find_kernel<Words::FIELDS> (step)
      : find_kernel<Words::ANY> (step);
  cudaError_t status = cudaSuccess;
  int parts = 0;

  for (int s = 0; s < CTS_N_SOURCES; s++) {
    params.atlases[s] = launch->atlases[s];
    if (params.pyramids[s].texture)
      parts += cts_warp_has_seams (&step->warp) ? 6 : 1;
  }
  for (CtsAddress &address : params.warp.address)
    address = address == CTS_ADDRESS_BORDER ? CTS_ADDRESS_CLAMP : address;
  for (int l = 1; l <= params.n_levels && status == cudaSuccess; l++) {
    params.level = l;
    status = launch_kernel (l > 1 ? find_kernel<Words::LINEAR> (step) : first,
        dim3 (cts_div_up (main.extent (l, 0), SIDE),
            cts_div_up (main.extent (l, 1), SIDE), parts),
        dim3 (WARP_SIZE, WARPS), launch, params);
  }
  return status;
}
