/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the queue's cells that a pyramid serves, from bilinear probes in a
 * level, with each kernel along the output's axes. The probes form a Fibonacci
 * lattice, which stays even however long the footprint is, and crowd where the
 * kernel weighs most. A warp's samples share one pattern, so their fetches lie
 * side by side. */
#include "device/warp/deferred/sample.cuh"
#include "device/warp/pyramid/probing.cuh"
#include "device/warp/pyramid/pyramid.cuh"

namespace
{

constexpr int WARPS = 4; /* in a block */
constexpr int RESIDENT_BLOCKS = 5; /* on a multiprocessor */

struct Probe {
  float place[2]; /* in the kernel */
  float weight, spare;
};

/* Index 0 is along the kernel's axis that is the longer in the picture. */
struct Pattern {
  int count; /* a multiple of WARP_SIZE */
  bool is_down; /* that axis is the output's y */
  float shear; /* its rows lean so much, to lie across that axis there */

  /* For a whole warp. It follows the first lane that @is_wanted. */
  __device__ __forceinline__ Pattern (const CtsWarp &warp,
      const Probing &probing, const float (&j)[2][2], bool is_wanted)
  {
    auto dot = [] (float2 a, float2 b) { return a.x * b.x + a.y * b.y; };
    const float2 x = { j[0][0], j[1][0] }, y = { j[0][1], j[1][1] };
    const int leader = __ffs (__ballot_sync (~0u, is_wanted)) - 1;
    is_down = __shfl_sync (~0u, dot (y, y) > dot (x, x), leader);

    const float2 along = find_axis (j, 0), across = find_axis (j, 1);
    shear = __shfl_sync (
        ~0u, dot (along, across) * cts_reciprocal (dot (along, along)), leader);

    const float2 row = { across.x - shear * along.x,
      across.y - shear * along.y };
    const float own = fminf (probing.count_most (warp),
        probing.count_needed (
            warp, cts_sqrt (dot (along, along)), cts_sqrt (dot (row, row))));
    count = -WARP_SIZE *
        least_in_warp (is_wanted ? -(int) ceilf (own / WARP_SIZE) : 0);
  }

  __device__ __forceinline__ float2 find_axis (
      const float (&j)[2][2], int i) const
  {
    return is_down == i ? float2{ j[0][0], j[1][0] }
                        : float2{ j[0][1], j[1][1] };
  }

  __device__ __forceinline__ Probe find_probe (
      const CtsSampler *sampler, int i) const
  {
    constexpr float GOLDEN = .618034f;
    const CtsFilter filter = sampler->warp->filter;
    const bool is_box = filter == CTS_FILTER_AREA;
    const float radius = sampler->warp->radius, crowding = is_box ? 0 : .5f;
    const float off = i + .5f - .5f * count, turns = GOLDEN * off;
    const CtsDraw along =
        cts_draw_crowded (radius, crowding, 2 * off * cts_reciprocal (count));
    const CtsDraw across =
        cts_draw_crowded (radius, crowding, 2 * (turns - rintf (turns)));
    float x = along.place - shear * across.place;
    x -= fabsf (x) > radius ? copysignf (2 * radius, x) : 0;

    const float weight = is_box ? 1
                                : cts_sample_kernel (sampler, filter, x) *
            cts_sample_kernel (sampler, filter, across.place);
    return { { x, across.place }, weight * along.size * across.size };
  }
};

/* A warp's lanes each work out one of these, for all to read. */
struct alignas (16) Probes {
  Probe each[WARP_SIZE];
};

/* For a whole warp, whose lanes make so many @samples together. Blends one
 * source into @sum. */
template <bool SEAMS, int SOURCE, int COUNT>
__device__ __forceinline__ void
add_probes (const PyramidParams &params, int p, const Sight &sight, int samples,
    Probes &probes, CtsSample *sum)
{
  constexpr int AT_ONCE = COUNT > 2 ? 4 : 8;
  const CtsWarp &warp = params.warp;
  const CtsSourceGrid &plane = params.planes[SOURCE];
  const CtsSampler sampler = { nullptr, nullptr, &warp, &plane,
    cts_source_first (SOURCE), COUNT };
  const bool is_wanted = sight.share > 0;
  const CtsFootprint footprint = is_wanted
      ? cts_footprint_of (&sight.pos, &params.passes[p].grid, &plane)
      : CtsFootprint{};
  const Probing probing (warp, params.n_levels, footprint);
  const Pattern pattern (warp, probing, footprint.jacobian, is_wanted);
  const float2 along = pattern.find_axis (footprint.jacobian, 0),
               across = pattern.find_axis (footprint.jacobian, 1);
  const Level<SEAMS> level (params, SOURCE, probing.level,
      SEAMS ? cts_face_at (&warp, &plane, footprint.at).cell : 0);
  const float2 centre = { footprint.at[0], footprint.at[1] };
  const bool has_border[2] = { warp.address[0] == CTS_ADDRESS_BORDER,
    warp.address[1] == CTS_ADDRESS_BORDER };
  const bool is_held = __all_sync (~0u,
      level.holds (centre,
          { warp.radius * (fabsf (along.x) + fabsf (across.x)),
              warp.radius * (fabsf (along.y) + fabsf (across.y)) }));
  const int own = threadIdx.x / samples * AT_ONCE,
            step = WARP_SIZE / samples * AT_ONCE;
  CtsSample sample = {};
  float hidden = 0;

#pragma unroll 1
  for (int first = 0; first < pattern.count; first += step) {
    if (first % WARP_SIZE == 0) {
      __syncwarp ();
      probes.each[threadIdx.x] =
          pattern.find_probe (&sampler, first + threadIdx.x);
      __syncwarp ();
    }
    float2 places[AT_ONCE];
    float4 texels[AT_ONCE];
    float weights[AT_ONCE];
#pragma unroll
    for (int i = 0; i < AT_ONCE; i++) {
      const float4 probe =
          ((const float4 *) probes.each)[first % WARP_SIZE + own + i];
      places[i] = { centre.x + probe.x * along.x + probe.y * across.x,
        centre.y + probe.x * along.y + probe.y * across.y };
      weights[i] = probe.z;
    }
    if (!SEAMS && (has_border[0] | has_border[1]))
#pragma unroll
      for (int i = 0; i < AT_ONCE; i++) {
        auto is_beyond = [&] (int a, float at) {
          return has_border[a] & ((at < 0) | (at > plane.size[a]));
        };
        if (is_beyond (0, places[i].x) | is_beyond (1, places[i].y)) {
          hidden += weights[i];
          weights[i] = 0;
        }
      }
    level.template fetch<COUNT> (places, is_held, texels);
#pragma unroll
    for (int i = 0; i < AT_ONCE; i++) {
      sample.coverage += weights[i];
      CTS_EACH_COMPONENT (&sampler, c)
        sample.pixel[c] += weights[i] * (&texels[i].x)[c - sampler.first];
    }
  }
  const float total = join_parts (
      &sampler, samples, WARP_SIZE, sample.coverage + hidden, &sample);
  cts_sample_divide (&sampler, total, &sample);
  if (is_wanted)
    cts_sample_blend (sum, &sample, sight.share);
}

/* For a whole warp. Makes one @part of a cell, of 1 << @split. */
template <bool SEAMS, int COUNT>
__device__ __forceinline__ void
make_samples (const PyramidParams &params, Deferred cell, int part, int split,
    Probes &probes)
{
  const int *counts = params.passes[cell.pass].counts,
            samples = WARP_SIZE >> split;
  QueuedSample sample (
      params, cell, part * samples + (threadIdx.x & (samples - 1)));

  sample.look ([&] (const Sight &sight) {
    if (counts[CTS_SOURCE_MAIN])
      add_probes<SEAMS, CTS_SOURCE_MAIN, COUNT> (
          params, sample.p, sight, samples, probes, &sample.main);
    if (COUNT == 1 && counts[CTS_SOURCE_CHROMA])
      add_probes<SEAMS, CTS_SOURCE_CHROMA, 2> (
          params, sample.p, sight, samples, probes, &sample.chroma);
  });
  if (threadIdx.x < samples)
    sample.write ();
}

/* The main source has COUNT components. */
template <bool SEAMS, int COUNT>
__global__ void
__launch_bounds__ (WARPS *WARP_SIZE, RESIDENT_BLOCKS)
    probe_kernel (const __grid_constant__ PyramidParams params)
{
  __shared__ Probes probes[WARPS];
  const Queue &queue = params.queue;
  /* The shuffle shows the compiler that a warp stays together. */
  const int own = __shfl_sync (~0u, threadIdx.y, 0);

  await_previous_kernel ();
  const int count = __ldcg (&queue.list->counts[Queue::PROBED]);
  /* A few cells are cut into rows, so that they fill the GPU. So are a cube's,
   * since probes are slow to cross its seams. */
  int split = 0;
  while (1 << split < Deferred::HEIGHT &&
      (SEAMS || count << split < 2 * WARPS * gridDim.x))
    split++;
  queue.counters->probed.share (
      count << split, 1,
      own * gridDim.x + blockIdx.x, [&](int i) __attribute__ ((always_inline)) {
        make_samples<SEAMS, COUNT> (params,
            queue.at (Queue::PROBED, i >> split), i & ((1 << split) - 1), split,
            probes[own]);
      });
}

template <bool SEAMS>
auto
find_kernel (const CtsStep *step)
{
  const int count = step->passes[0].sources[CTS_SOURCE_MAIN].count;
  return count == 1
      ? probe_kernel<SEAMS, 1>
      : (count == 3 ? probe_kernel<SEAMS, 3> : probe_kernel<SEAMS, 4>);
}

} // namespace

cudaError_t
launch_probes (const CtsLaunch *launch)
{
  const CtsStep *step = launch->step;
  if (!launch->prepared->tables.n_levels)
    return cudaSuccess;

  const PyramidParams params = PyramidParams::of (launch);
  if (const cudaError_t status = launch_halving (launch, params))
    return status;
  return launch_kernel (cts_warp_has_seams (&step->warp)
          ? find_kernel<true> (step)
          : find_kernel<false> (step),
      MIN (RESIDENT_BLOCKS * launch->gpu->multiprocessors, params.queue.length),
      dim3 (WARP_SIZE, WARPS), launch, params);
}
