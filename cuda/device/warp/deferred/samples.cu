/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the samples that a warp kernel has queued, tap by tap. They cluster at
 * edges and poles, so the whole GPU shares them, and several lanes share each
 * one's taps. */
#include "device/common/store.cuh"
#include "device/warp/deferred/guards.cuh"
#include "device/warp/sampler.cuh"

namespace
{

constexpr int WARPS = 4; /* in a block */

/* On a multiprocessor. More would spill registers. */
constexpr __host__ __device__ int
resident_blocks (Words words)
{
  return words == Words::ANY ? 4 : 6;
}

/* For a whole warp. Each 1 << @split lanes have one footprint, unless they are
 * not @wanted. */
template <Words WORDS, bool SEAMS, typename Tag>
__device__ __forceinline__ CtsSample
sample_together (const GuardedParams &params, const CtsFootprint &footprint,
    uint32_t seed, int split, bool wanted)
{
  const CtsFetcher fetcher = { params.io.reader, WORDS, Planes::ANY };
  CtsSampler sampler =
      sampler_of<Tag::SOURCE, Tag::COUNT, false> (params, fetcher);
  CtsSample sample = {};
  if (SEAMS)
    cts_sample_find_face (&sampler, &footprint);
  sampler.guards = &params.guards[Tag::SOURCE];
  sampler.split = split;
  sampler.part = threadIdx.x & ((1 << split) - 1);
  float total = wanted ? cts_sample_sum (&sampler, params.warp.filter,
                             params.warp.antialias, &footprint, seed, &sample)
                       : 1;
#pragma unroll 1
  for (int d = 1; d < 1 << split; d *= 2) {
    total += __shfl_xor_sync (~0u, total, d);
    sample.coverage += __shfl_xor_sync (~0u, sample.coverage, d);
    CTS_EACH_COMPONENT (&sampler, c)
      sample.pixel[c] += __shfl_xor_sync (~0u, sample.pixel[c], d);
  }
  cts_sample_normalize (&sampler, &footprint, total, &sample);
  return sample;
}

/* The place of the set bit that has @n others below it. */
__device__ __forceinline__ int
find_bit (uint32_t bits, int n)
{
  int place = 0;
#pragma unroll
  for (int step = WARP_SIZE / 2; step > 0; step /= 2)
    place += __popc (bits & ((1u << (place + step)) - 1)) <= n ? step : 0;
  return place;
}

template <Words WORDS, bool SEAMS>
__device__ __forceinline__ void
make_samples (const GuardedParams &params, Deferred entry)
{
  const int count = __popc (entry.lanes), split = __clz (count - 1) - 27;
  const int index = threadIdx.x >> split, p = entry.pass;
  const int place = find_bit (entry.lanes, min (index, count - 1));
  const int x = entry.column * Deferred::WIDTH + place % Deferred::WIDTH,
            y = entry.y + place / Deferred::WIDTH;
  const WarpPass &pass = params.passes[p];
  const CtsPosition first = locate_generally (params, p, false, x, y);
  const bool shows = index < count && first.coverage > 0;
  const int lenses =
      SEAMS ? 1 : 1 + __any_sync (~0u, shows && first.other_lens > 0);
  float pixels[1][1][4];

  float coverage =
      warp_pixel<CTS_READS_ANY, CTS_PASS_FULL, WORDS != Words::ANY> (params,
          pass, first, pixels[0][0],
          [&] (auto tag, CtsFootprint footprint, CtsSample *sample) {
            using Tag = decltype (tag);
#pragma unroll 1
            for (int lens = 0; lens < lenses; lens++) {
              const float share = lens ? first.other_lens : 1;
              if (lens) {
                const CtsPosition pos =
                    locate_generally (params, p, true, x, y);
                footprint = cts_footprint_of (
                    &pos, &pass.grid, &params.planes[Tag::SOURCE]);
              }
              const CtsSample seen = sample_together<WORDS, SEAMS, Tag> (params,
                  footprint, cts_sample_seed (x, y), split, shows && share > 0);
              cts_sample_blend (sample, &seen, share);
            }
          });
  if (index >= count || threadIdx.x != index << split)
    return;
  if (!shows) {
    cts_pixel_set_border (&params.io.color, pixels[0][0]);
    coverage = 0;
  }
  write_pixels<CTS_PASS_FULL, Depth::ANY> (
      params.io.color, params.io.writers[p], x, y, 0, pixels);
  write_coverage<1> (params.io, p, x, y, &coverage);
}

template <Words WORDS, bool SEAMS>
__global__ void
__launch_bounds__ (WARPS *WARP_SIZE, resident_blocks (WORDS))
    deferred_kernel (const __grid_constant__ GuardedParams params)
{
  const Queue &queue = params.queue;
  await_previous_kernel ();
  const int n_heavy = __ldcg (&queue.counters->heavy);
  /* Many entries fill the GPU anyway, and parts with no work cost time too. */
  int split = n_heavy > 2 * WARPS * gridDim.x ? LEAST_SPLIT : MOST_SPLIT;
  /* At a seam even a few taps are slow, so all its entries are heavy. */
  while (SEAMS && split > 1 && n_heavy << split > 4 * WARPS * gridDim.x)
    split--;
  const int heavy = n_heavy << split;
  const int all = heavy + __ldcg (&queue.counters->light);

  /* Entries differ widely in cost, so a warp claims each further one. */
  const int warps = WARPS * gridDim.x;
#pragma unroll 1
  for (int i = blockIdx.x * WARPS + threadIdx.y, next = 0; i < all;
       i = warps + __shfl_sync (~0u, next, 0)) {
    Deferred entry =
        queue.entries[i < heavy ? queue.length - 1 - i % n_heavy : i - heavy];
    if (i < heavy) {
      const int lanes = WARP_SIZE >> min ((int) entry.split, split),
                first = i / n_heavy * lanes;
      entry.lanes &= first < WARP_SIZE ? ((1u << lanes) - 1) << first : 0;
    }
    if (entry.lanes)
      make_samples<WORDS, SEAMS> (params, entry);
    if (threadIdx.x == 0 && all > warps)
      next = atomicAdd (&queue.counters->claimed, 1);
  }

  __syncthreads ();
  if (all > 0 && threadIdx.x == 0 && threadIdx.y == 0 &&
      atomicInc (&queue.counters->finished_blocks, gridDim.x - 1) ==
          gridDim.x - 1)
    queue.counters->light = queue.counters->heavy = queue.counters->claimed = 0;
}

} // namespace

void
prepare_deferred (const CtsStep *step, int rows, CtsPrepared *prepared)
{
  static_assert (sizeof (Deferred) == sizeof *prepared->tables.queue);
  prepared->has_tables = true;
  prepared->tables.queue_length = 0;
  for (const CtsPass &pass : step->passes)
    prepared->tables.queue_length += cts_div_up (pass.width, Deferred::WIDTH) *
        cts_div_up (pass.height, MIN (rows, Deferred::HEIGHT));
  prepare_guards (step, prepared);
}

cudaError_t
launch_deferred (const CtsLaunch *launch)
{
  static constexpr void (*kernels[2][2]) (GuardedParams) = {
    { deferred_kernel<Words::ANY, false>, deferred_kernel<Words::ANY, true> },
    { deferred_kernel<Words::FIELDS, false>,
        deferred_kernel<Words::FIELDS, true> },
  };
  const int most =
      cts_div_up (launch->prepared->tables.queue_length << MOST_SPLIT, WARPS);
  const bool fields = launch->prepared->gathers &&
      !launch->step->color.has_alpha &&
      reads_fields (launch->step, launch->prepared);
  const int blocks = resident_blocks (fields ? Words::FIELDS : Words::ANY);
  const GuardedParams params = GuardedParams::of (launch);
  if (const cudaError_t status = launch_guards (launch, params))
    return status;
  return launch_kernel (
      kernels[fields][cts_warp_has_seams (&launch->step->warp)],
      MIN (blocks * launch->gpu->multiprocessors, most),
      dim3 (WARP_SIZE, WARPS), launch, params);
}
