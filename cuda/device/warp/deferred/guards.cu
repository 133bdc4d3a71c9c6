/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "device/warp/deferred/guards.cuh"

#include "device/warp/sampler.cuh"

namespace
{

constexpr int THREADS = 256, FACES = 6;
/* Of a face's side, which bounds the memory. */
constexpr float MOST_MARGIN = 1 / 32.f;

template <int SOURCE, int COUNT>
__device__ __forceinline__ void
make_tap (const GuardedParams &params, int cell, int i)
{
  const CtsGuards &guards = params.guards[SOURCE];
  const CtsFetcher fetcher = { params.io.reader, Words::ANY };
  CtsSampler sampler = sampler_of<SOURCE, COUNT, false> (params, fetcher);
  const CtsFace face = sampler.face =
      cts_face_in_cell (&params.warp.camera.cube, sampler.plane, cell);

  const int m = guards.margin, in_rows = cts_guards_count_in_rows (&guards);
  const bool is_row = i < in_rows;
  const int length = is_row ? guards.size[0] + 2 * m : guards.size[1];
  const int line = (is_row ? i : i - in_rows) / length,
            along = (is_row ? i : i - in_rows) % length;
  auto beside = [&] (int a) {
    return line - m + (line < m ? face.first[a] : face.last[a] + 1);
  };
  CtsSample sample = {};
  cts_sample_cross (&sampler, &sample,
      is_row ? face.first[0] - m + along : beside (0),
      is_row ? beside (1) : face.first[1] + along, 1);

  float *to = guards.taps +
      (size_t) (cell * cts_guards_count_for_face (&guards) + i) * COUNT;
  CTS_EACH_COMPONENT (&sampler, c)
    to[c - sampler.first] = sample.pixel[c];
}

__global__ void
__launch_bounds__ (THREADS)
    guards_kernel (const __grid_constant__ GuardedParams params)
{
  const int i = blockIdx.x * THREADS + threadIdx.x, cell = blockIdx.y,
            s = blockIdx.z, count = params.passes[0].counts[s];

  await_previous_kernel ();
  if (i < cts_guards_count_for_face (&params.guards[s])) {
    if (s == CTS_SOURCE_CHROMA)
      make_tap<CTS_SOURCE_CHROMA, 2> (params, cell, i);
    else if (count == 1)
      make_tap<CTS_SOURCE_MAIN, 1> (params, cell, i);
    else if (count == 3)
      make_tap<CTS_SOURCE_MAIN, 3> (params, cell, i);
    else
      make_tap<CTS_SOURCE_MAIN, 4> (params, cell, i);
  }
}

/* Lays the bands out from @work on, and returns their bytes. */
gsize
place_guards (const CtsStep *step, float reach, guint8 *work,
    CtsGuards (&guards)[CTS_N_SOURCES])
{
  gsize bytes = 0;
  for (int s = 0; s < CTS_N_SOURCES; s++) {
    const CtsSource &source =
        step->passes[s ? step->n_passes - 1 : 0].sources[s];
    CtsGuards &own = guards[s] = { (float *) ((guintptr) work + bytes) };
    for (int k = 0; k < 2 * FACES && source.count && reach > 0; k++) {
      const CtsFace face =
          cts_face_in_cell (&step->warp.camera.cube, &source.plane, k / 2);
      /* The GPU may round either end the other way. */
      own.size[k % 2] =
          MAX (own.size[k % 2], face.last[k % 2] - face.first[k % 2] + 3);
      own.margin = (int) MIN (ceilf (reach), 2 + MOST_MARGIN * own.size[0]);
    }
    bytes += sizeof (float) * source.count * FACES *
        cts_guards_count_for_face (&own);
  }
  return bytes;
}

} // namespace

GuardedParams
GuardedParams::of (const CtsLaunch *launch)
{
  GuardedParams params = { WarpParams::of (launch) };
  place_guards (launch->step, launch->prepared->tables.guard_reach,
      launch->work, params.guards);
  return params;
}

void
prepare_guards (const CtsStep *step, float read, CtsPrepared *prepared)
{
  /* For kernels that lean, and the places between those that are looked at. */
  constexpr float SPARE = 1.5f;
  CtsGuards guards[CTS_N_SOURCES];
  float most = 1;

  if (!cts_warp_has_seams (&step->warp) || step->warp.camera.is_hard)
    return;
  probe_footprints (
      step, [&] (const CtsFootprint &finest, const CtsFootprint &) {
        most = fmaxf (most, SPARE * cts_jacobian_most (finest.jacobian));
      });
  prepared->tables.guard_reach = most * step->warp.radius + 1;
  /* A pyramid serves most of the kernels that would reach much further. */
  if (read > 0)
    prepared->tables.guard_reach =
        cts_clampf (prepared->tables.guard_reach, read, 1.5f * read);
  prepared->work_bytes =
      place_guards (step, prepared->tables.guard_reach, nullptr, guards);
}

cudaError_t
launch_guards (const CtsLaunch *launch, const GuardedParams &params)
{
  const int most = MAX (cts_guards_count_for_face (&params.guards[0]),
      cts_guards_count_for_face (&params.guards[1]));
  return most == 0
      ? cudaSuccess
      : launch_kernel (guards_kernel,
            dim3 (cts_div_up (most, THREADS), FACES, CTS_N_SOURCES), THREADS,
            launch, params);
}
