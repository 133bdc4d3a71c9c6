/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the samples that a warp kernel has queued, tap by tap. They cluster at
 * edges and poles, so the whole GPU shares them, and several lanes share each
 * one's taps. */
#include "device/warp/deferred/guards.cuh"
#include "device/warp/deferred/sample.cuh"
#include "device/warp/box.cuh"
#include "device/warp/pyramid/pyramid.cuh"

namespace
{

constexpr int WARPS = 4; /* in a block */

/* On a multiprocessor. More would spill registers. */
constexpr __host__ __device__ int
resident_blocks (Words words)
{
  return words == Words::ANY ? 4 : 5;
}

/* Whether all of a kernel's taps are to be weighed, and lie where they can be
 * read. */
__device__ __forceinline__ bool
is_clear (const CtsSampler &sampler, const CtsFootprint &footprint,
    const CtsStretch &stretch)
{
  const CtsWarp &warp = *sampler.warp;
  bool clear =
      cts_stretch_count_taps (&stretch, warp.radius) <= CTS_MAX_EXACT_TAPS;
#pragma unroll
  for (int a = 0; a < 2; a++) {
    const float reach = warp.radius * cts_stretch_reach (&stretch, a),
                lo = footprint.at[a] - reach, hi = footprint.at[a] + reach;
    clear &= sampler.has_face ? cts_face_holds (&sampler.face, a, lo, hi)
                              : (lo + 1.5f >= sampler.plane->corners[a][0]) &
            (hi - 1.5f <= sampler.plane->corners[a][1]);
  }
  return clear;
}

/* For a whole warp, in which 1 << @split lanes share each sample. Blends one
 * source into @sum. */
template <Words WORDS, bool SEAMS, int SOURCE, int COUNT>
__device__ __forceinline__ void
add_together (const GuardedParams &params, const WarpPass &pass,
    const Sight &sight, int split, CtsSample *sum)
{
  const bool wanted = sight.share > 0;
  CtsFootprint footprint =
      cts_footprint_of (&sight.pos, &pass.grid, &params.planes[SOURCE]);
  const CtsWarp &warp = params.warp;
  const CtsFetcher fetcher = { params.io.reader, WORDS, Planes::ANY };
  CtsSampler sampler = sampler_of<SOURCE, COUNT, false> (params, fetcher);
  CtsSample sample = {};
  CtsStretch stretch = { 1, 1, 0 };
  float total = 1;

  if (SEAMS && (WORDS != Words::ANY || cts_warp_has_seams (&warp))) {
    sampler.has_face = true;
    sampler.face = cts_face_at (&warp, sampler.plane, footprint.at);
  }
  sampler.guards = &params.guards[SOURCE];
  sampler.split = split;
  sampler.part = threadIdx.x & ((1 << split) - 1);
#pragma unroll
  for (int a = 0; a < 2; a++)
    if (!sampler.has_face && cts_warp_reflects (&warp, a))
      cts_footprint_reflect (&footprint, sampler.plane, a);
  if (warp.antialias)
    cts_footprint_stretch (&footprint, &stretch);

  if (WORDS != Words::ANY && warp.radius >= 1 &&
      __all_sync (~0u, !wanted || is_clear (sampler, footprint, stretch))) {
    const int way = choose_weighing (warp, wanted, &stretch);
    CtsSampler inside = sampler;
    inside.inside = true;
    inside.has_face = false;
    if (wanted)
      total = sum_inside (&inside, footprint, stretch, way, 6, &sample);
  } else if (wanted) {
    total = cts_sample_sum (
        &sampler, warp.filter, warp.antialias, &footprint, sight.seed, &sample);
  }
  total = join_parts (&sampler, 1, 1 << split, total, &sample);
  cts_sample_normalize (&sampler, &footprint, total, &sample);
  if (wanted)
    cts_sample_blend (sum, &sample, sight.share);
}

/* Makes one @part of an entry's samples, of 1 << @split. */
template <Words WORDS, bool SEAMS>
__device__ __forceinline__ void
make_samples (const GuardedParams &params, Deferred entry, int part, int split)
{
  QueuedSample sample (
      params, entry, (part * WARP_SIZE + threadIdx.x) >> split);
  const WarpPass &pass = params.passes[entry.pass];
  const int count = pass.counts[CTS_SOURCE_MAIN];

  sample.look ([&](const Sight &sight) __attribute__ ((always_inline)) {
    if (count == 1)
      add_together<WORDS, SEAMS, CTS_SOURCE_MAIN, 1> (
          params, pass, sight, split, &sample.main);
    else if (count == 3)
      add_together<WORDS, SEAMS, CTS_SOURCE_MAIN, 3> (
          params, pass, sight, split, &sample.main);
    else if (WORDS == Words::ANY && count == 4)
      add_together<WORDS, SEAMS, CTS_SOURCE_MAIN, 4> (
          params, pass, sight, split, &sample.main);
    if (pass.counts[CTS_SOURCE_CHROMA])
      add_together<WORDS, SEAMS, CTS_SOURCE_CHROMA, 2> (
          params, pass, sight, split, &sample.chroma);
  });
  if (!(threadIdx.x & ((1 << split) - 1)))
    sample.write ();
}

/* With SEAMS, the map may be a cube's. */
template <Words WORDS, bool SEAMS>
__global__ void
__launch_bounds__ (WARPS *WARP_SIZE, resident_blocks (WORDS))
    deferred_kernel (const __grid_constant__ GuardedParams params)
{
  const Queue &queue = params.queue;
  /* The probes' kernel has waited for all that this one reads. */
  if (params.n_levels)
    admit_next_kernel ();
  else
    await_previous_kernel ();
  const int n_heavy = __ldcg (&queue.list->counts[Queue::HEAVY]);
  const int n_light = __ldcg (&queue.list->counts[Queue::LIGHT]);
  /* Many entries fill the GPU anyway, and lanes that share a sample repeat some
   * of its work. Most entries at a seam have little else. */
  int split = MOST_SPLIT;
  const bool has_seams = cts_warp_has_seams (&params.warp);
  while (split > (has_seams ? 1 : 2) &&
      n_heavy << split > (has_seams ? 4 : 16) * WARPS * gridDim.x)
    split--;
  const int heavy = n_heavy << split;
  /* Light entries are cut up too, while there are idle warps. */
  int light_split = 0;
  while (light_split < LEAST_SPLIT &&
      heavy + (2 * n_light << light_split) <= WARPS * gridDim.x)
    light_split++;
  const int all = heavy + (n_light << light_split);

  queue.counters->entries.share (
      all, 1, blockIdx.x * WARPS + threadIdx.y,
      [&](int i) __attribute__ ((always_inline)) {
        /* The parts of an entry follow each other, and so share what is cached.
         */
        const bool is_heavy = i < heavy;
        const int shift = is_heavy ? split : light_split,
                  own = is_heavy ? i : i - heavy;
        const int index = own >> shift, part = own - (index << shift);
        const Deferred entry =
            queue.at (is_heavy ? Queue::HEAVY : Queue::LIGHT, index);
        const int own_split =
            is_heavy ? min ((int) entry.split, split) : light_split;
        if (part < 1 << own_split)
          make_samples<WORDS, SEAMS> (params, entry, part, own_split);
      });
  if (params.n_levels)
    queue.end_beside ();
}

struct Instance {
  void (*kernel) (GuardedParams);
  int blocks; /* on a multiprocessor */
};

Instance
find_instance (const CtsStep *step, const CtsPrepared *prepared)
{
  if (!prepared->gathers || step->color.has_alpha ||
      !reads_fields (step, prepared))
    return { deferred_kernel<Words::ANY, true>, resident_blocks (Words::ANY) };
  return { cts_warp_has_seams (&step->warp)
        ? deferred_kernel<Words::FIELDS, true>
        : deferred_kernel<Words::FIELDS, false>,
    resident_blocks (Words::FIELDS) };
}

} // namespace

void
prepare_deferred (const CtsStep *step, CtsPrepared *prepared)
{
  static_assert (sizeof (Deferred) == sizeof *prepared->tables.queue);
  static_assert (
      sizeof (Queue::Counters) <= sizeof (guint32[CTS_MAX_COUNTERS]));
  prepared->cache_users[1] = {
    (const void *) find_instance (step, prepared).kernel, WARPS * WARP_SIZE
  };
  prepared->has_tables = true;
  prepared->tables.queue_length = 0;
  for (const CtsPass &pass : step->passes)
    prepared->tables.queue_length += cts_div_up (pass.width, Deferred::WIDTH) *
        cts_div_up (pass.height, Deferred::HEIGHT);
  prepare_guards (step,
      prepared->tables.n_levels ? 2 * (Pyramid::MARGIN + Pyramid::REACH + 2)
                                : 0,
      prepared);
}

cudaError_t
launch_deferred (const CtsLaunch *launch)
{
  const Instance it = find_instance (launch->step, launch->prepared);
  const int most =
      cts_div_up (launch->prepared->tables.queue_length << MOST_SPLIT, WARPS);
  const GuardedParams params = GuardedParams::of (launch);
  if (const cudaError_t status = launch_guards (launch, params))
    return status;
  if (const cudaError_t status = launch_probes (launch))
    return status;
  return launch_kernel (it.kernel,
      MIN (it.blocks * launch->gpu->multiprocessors, most),
      dim3 (WARP_SIZE, WARPS), launch, params);
}
