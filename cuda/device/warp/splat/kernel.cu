/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Warps that reduce. The kernel lies along the output's axes, and a warp adds
 * each input sample around a tile of 8x8 outputs to all of them at once. So the
 * cost follows the samples seen, at any reduction, turn or lean. Tiles with no
 * patch are left to the queue. */
#include "device/common/quads.cuh"
#include "device/common/store.cuh"
#include "device/warp/sampler.cuh"
#include "device/warp/splat/sums.cuh"

namespace
{

constexpr int NEIGHBOURS = 4; /* warps whose tiles lie side by side */
constexpr int MOST_PHASES = 64, LEAST_PHASES = 32; /* in an output sample */

struct Params {
  WarpParams warp;
  bool goes_down; /* so that no long tile starts last */
  int cells, phases; /* of the table */
  Quads quads; /* for their fields */
  float corners[CTS_N_SOURCES][2]; /* of the picture in its planes */
  /* How the taps of a patch that is INSIDE are read. Channels are single and
   * normalized, and become words as they are decoded. */
  enum {
    WORDS,
    CHANNELS,
    ANY
  } gathers;
  float scales[4]; /* from components to halves */
};

/* The taps of the quad around @u, @v, wherever the address modes put them. One
 * that is border may be any. */
__device__ __forceinline__ void
fold_quad (const CtsWarp &warp, const CtsSourceGrid &plane, float u, float v,
    int2 (&taps)[4])
{
#pragma unroll
  for (int k = 0; k < 4; k++) {
    int x = (int) u - 1 + k % 2, y = (int) v - 1 + k / 2;
    cts_source_fold_tap (&warp, &plane, &x, &y);
    taps[k] = { plane.lo[0] + max (x, 0), plane.lo[1] + max (y, 0) };
  }
}

/* One source of one tile. */
template <int SOURCE, int COUNT>
class Source
{
  static constexpr int FIRST = SOURCE == CTS_SOURCE_CHROMA;

  const Params &params;
  const Table &table;
  const Patch patch;
  const CtsSourceGrid &plane = params.warp.planes[SOURCE];
  uint4 words[COUNT] = {};

  __device__ __forceinline__ float2 middle (int round) const
  {
    return patch.middle (round * WARP_SIZE + (int) threadIdx.x);
  }

  __device__ __forceinline__ bool is_own_word (int k) const
  {
    return k == 0 || !params.quads.share[FIRST + k == 2];
  }

  __device__ __forceinline__ void fetch (float2 middle)
  {
    const CtsReader &reader = params.warp.io.reader;
    const float u = patch.origin[0] + middle.x, v = patch.origin[1] + middle.y;
    auto each = [&] (auto fetch_words) {
#pragma unroll
      for (int k = 0; k < COUNT; k++)
        if (is_own_word (k))
          words[k] = fetch_words (FIRST + k);
    };
    if (patch.taps == Patch::INSIDE && params.gathers == Params::CHANNELS)
      each ([&] (int c) {
        const float4 texels = tex2Dgather<float4> (reader.textures[c],
            u + params.corners[SOURCE][0], v + params.corners[SOURCE][1], 0);
        return uint4{ __float_as_uint (texels.w), __float_as_uint (texels.z),
          __float_as_uint (texels.x), __float_as_uint (texels.y) };
      });
    else if (patch.taps == Patch::INSIDE && params.gathers == Params::WORDS)
      each ([&] (int c) {
        return gather_words (reader.textures[c], u + params.corners[SOURCE][0],
            v + params.corners[SOURCE][1]);
      });
    else if (patch.taps == Patch::INSIDE ||
        __all_sync (~0u,
            (fminf (u, v) >= 1) & (u < plane.size[0]) & (v < plane.size[1])))
      each ([&] (int c) {
        return gather_any_words (reader, c, u + params.corners[SOURCE][0],
            v + params.corners[SOURCE][1]);
      });
    else {
      int2 taps[4] = {};
      fold_quad (params.warp.warp, plane, u, v, taps);
      each ([&] (int c) { return fetch_taps (reader, c, taps); });
    }
  }

  /* What is added to component @k as it is decoded. */
  __device__ __forceinline__ float bias (int k) const
  {
    return COUNT == 4 ? 0 : params.quads.zeros[FIRST + k];
  }

  __device__ __forceinline__ void decode (float (&pixels)[4][4])
  {
#pragma unroll
    for (int k = 0; k < COUNT; k++) {
      if (!is_own_word (k))
        words[k] = words[max (k - 1, 0)];
      else if (patch.taps == Patch::INSIDE &&
          params.gathers == Params::CHANNELS)
#pragma unroll
        for (int i = 0; i < 4; i++)
          (&words[k].x)[i] =
              word_of_channels (__uint_as_float ((&words[k].x)[i]), 0,
                  params.warp.io.reader.components[FIRST + k].word_bytes);
#pragma unroll
      for (int i = 0; i < 4; i++) {
        const uint32_t word = (&words[k].x)[i];
        pixels[i][k] = COUNT == 4
            ? params.quads.code<true> (k, word)
            : params.quads.field<true> (FIRST + k, word, bias (k));
      }
    }
#pragma unroll
    for (int i = 0; i < 4 && COUNT == 4; i++)
      cts_pixel_premultiply (&params.warp.io.color, pixels[i]);
  }

  __device__ __forceinline__ bool is_border (float2 middle, int i) const
  {
    auto along = [&] (int a, float at) {
      return (params.warp.warp.address[a] == CTS_ADDRESS_BORDER) &
          ((at < 1) | (at > plane.size[a]));
    };
    return along (0, patch.origin[0] + middle.x + i % 2) |
        along (1, patch.origin[1] + middle.y + i / 2);
  }

  __device__ __forceinline__ void find_coverage (CtsSample samples[2]) const
  {
    Sums<1> sums;
#pragma unroll 1
    for (int round = 0; round < patch.rounds; round++) {
      const float2 own = middle (round);
      auto row = [&] (int i) {
        return as_bits (
            __floats2half2_rn (!is_border (own, i), !is_border (own, i + 1)));
      };
      sums.add (table, patch, own, { { row (0), row (2) } });
    }
#pragma unroll
    for (int i = 0; i < 2; i++)
      samples[i].coverage =
          fabsf (sums.mean (0, i) - 1) < 1e-6f ? 1 : sums.mean (0, i);
  }

  /* Halves hold differences from the first sample if @is_centred, which keeps
   * flat and smooth pictures exact. That fails if a far lower alpha would
   * magnify their errors. */
  __device__ __forceinline__ bool sum (bool is_centred, CtsSample samples[2])
  {
    Sums<COUNT> sums;
    float centre[COUNT], pixels[4][4];
    float2 next = middle (0);
    fetch (next);
    decode (pixels);
#pragma unroll
    for (int k = 0; k < COUNT; k++)
      centre[k] = (is_centred ? __shfl_sync (~0u, pixels[0][k], 0) : bias (k)) *
          params.scales[FIRST + k];

#pragma unroll 1
    for (int round = 1;; round++) {
      const float2 own = next;
      uint32_t values[COUNT][2];
      if (COUNT == 4 &&
          __any_sync (~0u,
              4 * params.scales[3] *
                      fminf (fminf (pixels[0][3], pixels[1][3]),
                          fminf (pixels[2][3], pixels[3][3])) <
                  centre[COUNT - 1]) &&
          is_centred)
        return false;
      if (patch.taps == Patch::BORDERED)
#pragma unroll
        for (int k = 0; k < 4 * COUNT; k++)
          if (is_border (own, k % 4))
            pixels[k % 4][k / 4] = bias (k / 4);
#pragma unroll
      for (int k = 0; k < 2 * COUNT; k++) {
        auto value = [&] (int x) {
          return pixels[k % 2 * 2 + x][k / 2] * params.scales[FIRST + k / 2] -
              centre[k / 2];
        };
        values[k / 2][k % 2] =
            as_bits (__floats2half2_rn (value (0), value (1)));
      }
      if (round < patch.rounds)
        fetch (next = middle (round));
      sums.add (table, patch, own, values);
      if (round >= patch.rounds)
        break;
      decode (pixels);
    }
#pragma unroll
    for (int k = 0; k < 2 * COUNT; k++) {
      const float unit = cts_reciprocal (params.scales[FIRST + k / 2]);
      samples[k % 2].pixel[FIRST + k / 2] = sums.mean (k / 2, k % 2) * unit +
          (centre[k / 2] * unit - bias (k / 2));
    }
    return true;
  }

public:
  __device__ __forceinline__ Source (
      const Params &params, const Table &table, const Patch *patch)
      : params (params), table (table), patch (*patch)
  {
  }

  __device__ __forceinline__ void run (CtsSample samples[2])
  {
#pragma unroll 1
    for (bool is_centred = patch.taps != Patch::BORDERED;
         !sum (is_centred, samples);)
      is_centred = false;
    samples[0].coverage = samples[1].coverage = 1;
    if (patch.taps == Patch::BORDERED)
      find_coverage (samples);
  }
};

/* A pass of KIND, whose main source has COUNT components. */
template <CtsPassKind KIND, int COUNT>
__device__ __forceinline__ void
make_tile (
    const Params &params, const Table &table, int p, const Patch *patches)
{
  const CtsIo &io = params.warp.io;
  const Patch::Kind kind = patches->kind;
  const int x = patches->column * TILE_SIZE + threadIdx.x % 4 * 2,
            y = patches->row * TILE_SIZE + threadIdx.x / 4;
  CtsSample main[2] = {}, chroma[2] = {};
  float pixels[1][2][4], edges[2];
  if (kind == Patch::UNFIT)
    return;

  if (kind != Patch::BORDER) {
    const bool has_chroma = KIND == CTS_PASS_CHROMA ||
        (KIND == CTS_PASS_FULL && COUNT == 1 &&
            params.warp.tiling.n_sources > 1);
    if constexpr (COUNT > 0)
      Source<CTS_SOURCE_MAIN, COUNT> (params, table, patches).run (main);
    if (has_chroma)
      Source<CTS_SOURCE_CHROMA, 2> (params, table, patches + COUNT)
          .run (chroma);
#pragma unroll
    for (int i = 0; i < 2; i++) {
      chroma[i] = has_chroma ? chroma[i] : main[i];
      main[i] = COUNT ? main[i] : chroma[i];
    }
  }

  CtsColor color = io.color;
  color.has_alpha = COUNT == 4;
#pragma unroll
  for (int i = 0; i < 2; i++) {
    edges[i] = kind == Patch::EDGE ? find_coverage (params.warp, p, x + i, y)
                                   : kind == Patch::WHOLE;
    cts_sample_finish (
        &color, KIND, edges[i], &main[i], &chroma[i], pixels[0][i]);
    edges[i] *= main[i].coverage;
  }
  if (KIND != CTS_PASS_CHROMA)
    write_coverage<2> (io, p, x, y, edges);
  write_pixels<KIND, Depth::ANY> (io.color, io.writers[p], x, y, 0, pixels);
}

/* Each block fills a table, and stays until the frame is made. With no COUNT,
 * pass 0 is luma and pass 1 chroma. */
template <int COUNT, int WARPS>
__global__ void
__launch_bounds__ (WARPS *WARP_SIZE, 1)
    splat_kernel (const __grid_constant__ Params params)
{
  extern __shared__ Entry entries[];
  const Table table = { entries, params.cells, params.phases };
  const Tiling &tiling = params.warp.tiling;
  const int n_first = tiling.grid.columns[0] * tiling.grid.rows[0],
            n_tiles = n_first + tiling.grid.columns[1] * tiling.grid.rows[1];
  /* The shuffle shows the compiler that a warp stays together. */
  const int warp = __shfl_sync (~0u, threadIdx.y, 0);

  fill_table (params.warp, table);
  __syncthreads ();
  params.warp.queue.start_beside ();

  /* Tiles of chroma take longer, so they come first. */
  const int rounds = max (3 * n_tiles / (4 * WARPS * gridDim.x), 1u);
  const int own = (warp / NEIGHBOURS * gridDim.x + blockIdx.x) * NEIGHBOURS +
      warp % NEIGHBOURS;
  params.warp.queue.counters->tiles.share (
      n_tiles, rounds, own, [&](int turn) __attribute__ ((always_inline)) {
        const int n_second = n_tiles - n_first;
        const int i = !params.goes_down
            ? n_tiles - 1 - turn
            : turn + (turn < n_second ? n_first : -n_second);
        const Patch *patches = tiling.patches + i * tiling.n_sources;
        if constexpr (COUNT > 0)
          make_tile<CTS_PASS_FULL, COUNT> (
              params, table, i >= n_first, patches);
        else if (i < n_first)
          make_tile<CTS_PASS_LUMA, 1> (params, table, 0, patches);
        else
          make_tile<CTS_PASS_CHROMA, 0> (params, table, 1, patches);
        __syncwarp ();
      });
  params.warp.queue.end_beside ();
}

int
count_cells (const CtsStep *step)
{
  return TILE_SIZE - 1 + 2 * (int) splat_reach (step->warp);
}

int
count_phases (const CtsStep *step, int shared_bytes)
{

  return MIN ((shared_bytes / (int) sizeof (Entry) - 1) / count_cells (step),
      MOST_PHASES);
}

template <int COUNT, int WARPS>
cudaError_t
launch_splat (const CtsLaunch *launch)
{
  const CtsStep *step = launch->step;
  const CtsCapabilities *gpu = launch->gpu;
  Params params = { WarpParams::of (launch),
    choices_in<bool> (launch->prepared), count_cells (step),
    count_phases (step, gpu->shared_bytes), Quads::of (step, false) };
  cudaError_t status = cudaSuccess;

  for (int c = 0; c < 4; c++) {
    params.scales[c] = scale_for_halves (step->in.format, c);
    params.corners[c / 2][c % 2] = params.warp.planes[c / 2].lo[c % 2];
  }
  params.gathers = Params::ANY;
  if (launch->prepared->gathers &&
      launch->prepared->texel_mode == CTS_TEXELS_WORDS)
    params.gathers = Params::WORDS;
  else if (launch->prepared->gathers &&
      step->in.format->components[1].word_bytes <= 2)
    params.gathers = Params::CHANNELS;
  if (!launch->prepared->tables.are_built)
    status = launch_patch_fitting (launch);
  if (status == cudaSuccess)
    status = launch_deferred (launch);
  if (status == cudaSuccess)
    status = launch_kernel (splat_kernel<COUNT, WARPS>,
        MIN (gpu->multiprocessors,
            cts_div_up (params.warp.tiling.grid.count (), NEIGHBOURS)),
        dim3 (WARP_SIZE, WARPS), launch, params,
        (params.cells * params.phases + 1) * sizeof (Entry));
  return status;
}

/* The more components, the more registers, and so the fewer warps. */
template <int COUNT, int WARPS>
void
use (CtsPrepared *prepared)
{
  prepared->launch = launch_splat<COUNT, WARPS>;
  prepared->cache_users[0] = { (const void *) splat_kernel<COUNT, WARPS>,
    WARPS * WARP_SIZE, true };
}

} // namespace

bool
cts_warp_splat_prepare (const CtsKernel *kernel, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  if (step->kind != CTS_STEP_WARP || step->filter == CTS_FILTER_POINT ||
      (!step->warp.antialias && step->filter != CTS_FILTER_AREA) ||
      count_phases (step, gpu->shared_bytes) < LEAST_PHASES)
    return false;

  CtsTables &tables = prepared->tables;
  const Tiling tiling = Tiling::of (step, tables);
  const int count = step->passes[0].sources[CTS_SOURCE_MAIN].count;
  tables.patch_bytes =
      (gsize) tiling.grid.count () * tiling.n_sources * sizeof (Patch);
  tables.ramp = step->filter == CTS_FILTER_AREA ? find_usual_ramp (step) : 0;
  choices_in<bool> (prepared) = shrinks_top_most (step);
  prepare_deferred (step, prepared);
  if (!cts_step_is_full (step))
    use<0, 24> (prepared);
  else if (count == 1)
    use<1, 20> (prepared);
  else if (count == 3)
    use<3, 20> (prepared);
  else
    use<4, 16> (prepared);
  return true;
}
