/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fast separable kernel: mma-filter.cuh between a format's planes and
 * its stores. One instance serves each way of laying out the input. */
#pragma once

#include "device/scale/build-weights.cuh"
#include "device/common/launch.cuh"
#include "device/banded/mma-filter.cuh"
#include "device/banded/transpose.cuh"
#include "device/banded/tuning.cuh"
#include "device/scale/tile-sums.cuh"
#include "device/scale/zones.cuh"
#include "device/tensor/write-item.cuh"

namespace banded
{

struct Source {
  Bands axes[2];
  Prefetch prefetch;
};

struct Params {
  CtsIo io;
  LaunchGrid launch_grid;
  /* A strong reduction has too few tiles to fill the GPU. So several warps of a
   * block each filter a share of a tile's rows. */
  unsigned sharers[CTS_MAX_PASSES];
  bool interleaves; /* the passes read the same samples, so their rows take
                       turns */
  unsigned building_rows; /* of the grid; 0 once the tables exist */
  bool follows_builder; /* the kernel before it makes the tables */
  Transposition luma; /* if active, it makes pass 0 */
  bool staged; /* pass 0 may use write_staged() */
  bool skips_luma; /* pass 1 has no use for it, as between two matrices */
  bool transposes; /* a short or long tile, once it is filtered */
  Zones zones[CTS_MAX_PASSES];
  Source sources[CTS_MAX_PASSES][CTS_N_SOURCES];
  BandBuilder<4> builder; /* room for more axes would slow every launch */
};

/* An input whose first word holds MAIN_N components in MAIN_STEP bytes. If that
 * is one, chroma has words of CHROMA_STEP bytes with CHROMA_N components.
 * Floats have a plane each. */
template <Samples SAMPLES_, int MAIN_STEP_, int MAIN_N_, int CHROMA_STEP_ = 0,
    int CHROMA_N_ = 0>
struct Input {
  static constexpr Samples SAMPLES = SAMPLES_;
  static constexpr int MAIN_STEP = MAIN_STEP_, MAIN_N = MAIN_N_;
  static constexpr int CHROMA_STEP = CHROMA_STEP_, CHROMA_N = CHROMA_N_;
  /* Others make long and transposed tiles with the kernel for short ones, to
   * shorten the build. */
  static constexpr bool IS_COMMON = SAMPLES == Samples::BYTES && MAIN_STEP == 1;
  static constexpr CtsTileShape LONG_TILE =
      IS_COMMON ? CTS_TILE_LONG : CTS_TILE_SHORT;
};

/* How many 16s of outputs along y a warp makes. */
constexpr __host__ __device__ int
tiles_for (Samples samples, CtsPassKind kind, CtsTileShape tile)
{
  bool has_room = kind == CTS_PASS_LUMA ||
      (kind == CTS_PASS_FULL && samples == Samples::BYTES);
  return (tile == CTS_TILE_TALL || tile == CTS_TILE_TRANSPOSED) && has_room ? 2
                                                                            : 1;
}

/* A warp's place in one source. */
struct Place {
  Band x, y;

  __device__ __forceinline__ Place (
      const Source &source, int x_band, int y_band, bool early)
      : x (source.axes[0], x_band, early), y (source.axes[1], y_band, early)
  {
  }
};

template <typename IN, CtsPassKind KIND, CtsTileShape TILE, int STEP, int N,
    int TILES, int PLANES = 1>
__device__ __forceinline__ void
filter (const CtsReader &reader, int c, const Source &source,
    const Place &place, Sums<TILES> *sums)
{
  BandFilter<IN::SAMPLES, STEP, N, TILES, PLANES, TILE == CTS_TILE_TRANSPOSED,
      held_lengths (TILE, KIND, IN::SAMPLES, IN::MAIN_STEP, STEP, PLANES),
      TILE == CTS_TILE_LONG,
      resident_warps (IN::SAMPLES, KIND == CTS_PASS_FULL, TILE) <= 16> (
      reader, c)
      .template run<TILE == CTS_TILE_SHORT || TILE == CTS_TILE_LONG> (
          source.axes, place.x, place.y, sums + c);
}

/* Writes a block's tall tiles of luma, with their corner at @x, @y. A warp's
 * rows are half a sector each, so they are joined in shared memory. Nothing is
 * pre-rounded: a flat 8-bit luma converts to 1/170 of a code or more from a
 * tie. */
__device__ __forceinline__ void
write_staged (const CtsIo &io, int x, int y, const Sums<2> &sums)
{
  /* The padding spreads the rows over the banks. */
  __shared__ uint4 rows[2 * FRAGMENT][WARPS + 1];
  const CtsTarget &target = io.writers[0].targets[0];
  const int g = threadIdx.x / 4, t = threadIdx.x % 4;
#pragma unroll
  for (int r = 0; r < 4; r++) {
    uint32_t codes[4];
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const float pixel[4] = { sums[r / 2][i / 2][r % 2 * 2 + i % 2] };
      codes[i] = cts_pixel_round (
          cts_pixel_convert (&io.color, false, 0, pixel), io.color.max[0]);
    }
    ((uint32_t *) &rows[8 * r + g][threadIdx.y])[t] =
        __byte_perm (__byte_perm (codes[0], codes[1], 0x40),
            __byte_perm (codes[2], codes[3], 0x40), 0x5410);
  }
  __syncthreads ();
  const int row = 8 * threadIdx.y + g;
  if (y + row < io.writers[0].height)
    ((uint4 *) (target.data + (size_t) (y + row) * target.stride_bytes +
        x))[t] = rows[row][t];
}

/* CUDA 12.0 cannot size an array's alias by a local constant; hence TILES. */
template <typename IN, CtsPassKind KIND, CtsTileShape TILE,
    int TILES = tiles_for (IN::SAMPLES, KIND, TILE)>
__device__ __forceinline__ void
run_pass (const Params &params, int pass, int x_band, int y_band)
{
  constexpr Samples SAMPLES = IN::SAMPLES;
  constexpr bool TRANSPOSED = TILE == CTS_TILE_TRANSPOSED;
  constexpr bool READS_MAIN = KIND != CTS_PASS_CHROMA;
  constexpr bool READS_CHROMA = KIND != CTS_PASS_LUMA && IN::MAIN_N == 1;
  constexpr bool MAY_BE_GRAY = KIND == CTS_PASS_FULL && IN::CHROMA_N == 1;
  constexpr bool SHARES = TILE == IN::LONG_TILE;
  const CtsIo &io = params.io;
  const CtsWriter &writer = io.writers[pass];
  const Source &main = params.sources[pass][!READS_MAIN];
  const Source &chroma = params.sources[pass][READS_CHROMA];
  if (x_band * FRAGMENT >= main.axes[0].n_out)
    return;

  /* Tall tiles gain more by finding their bands in the L1. */
  constexpr bool EARLY = TILE != CTS_TILE_TALL;
  if (!EARLY || params.follows_builder)
    await_previous_kernel ();
  Place main_place (main, x_band, y_band, EARLY),
      chroma_place (chroma, x_band, y_band, EARLY);
  if (EARLY)
    await_previous_kernel ();
  if (params.zones[pass].at (writer, x_band * FRAGMENT,
          y_band * TILES * FRAGMENT, FRAGMENT,
          TILES * FRAGMENT) == Zone::BORDER)
    main_place.y.n_blocks = chroma_place.y.n_blocks = 0;
  if (SHARES && params.sharers[pass] > 1) {
    const unsigned n = params.sharers[pass], share = threadIdx.y % n;
    main_place.y.take_share (
        share, n, SAMPLES == Samples::BYTES ? 1 : 2, FRAGMENT);
    chroma_place.y.take_share (
        share, n, SAMPLES == Samples::BYTES ? 1 : 2, FRAGMENT);
  }

  /* One register holds these while the filters need all the others. */
  uint32_t bands =
      y_band << 16 | (KIND == CTS_PASS_FULL ? pass << 15 : 0) | x_band;
  asm volatile("" : "+r"(bands));

  Sums<TILES> sums[4] = {};
  constexpr bool MAY_SKIP_LUMA = KIND == CTS_PASS_FULL && READS_CHROMA;
  if constexpr (READS_MAIN)
    if (!MAY_SKIP_LUMA || pass == 0 || !params.skips_luma)
      filter<IN, KIND, TILE, IN::MAIN_STEP, IN::MAIN_N, TILES,
          SAMPLES == Samples::FLOATS ? IN::MAIN_N : 1> (
          io.reader, 0, main, main_place, sums);
  /* Planes of chroma go together, since each wait for a load is long. */
  constexpr int TOGETHER = IN::CHROMA_N == 2 || TILES == 1 ? 2 : 1;
  if constexpr (READS_CHROMA)
#pragma unroll
    for (int c = 1; c < 3; c += TOGETHER)
      if (!MAY_BE_GRAY || io.color.has_chroma)
        filter<IN, KIND, TILE, IN::CHROMA_STEP, TOGETHER, TILES,
            TOGETHER / IN::CHROMA_N> (io.reader, c, chroma, chroma_place, sums);

  constexpr int FIRST = Written<KIND>::first;
  constexpr int COUNT =
      KIND == CTS_PASS_FULL ? 3 + (IN::MAIN_N == 4) : Written<KIND>::count;
  if constexpr (SHARES)
    if (params.sharers[pass] > 1 &&
        !add_warps<8 * COUNT> (params.sharers[pass],
            -BandProducts<SAMPLES, 4, 1>::shortfall (0), &sums[FIRST][0][0][0]))
      return;
  const bool turned =
      TRANSPOSED || (TILE != CTS_TILE_TALL && params.transposes);
  if (turned && !TRANSPOSED)
#pragma unroll
    for (int c = FIRST; c < FIRST + COUNT; c++)
      transpose (sums[c][0]);

  x_band = bands & (KIND == CTS_PASS_FULL ? 0x7fff : 0xffff);
  if (KIND == CTS_PASS_FULL)
    pass = bands >> 15 & 1;
  y_band = bands >> 16;
  const int corner[2] = { x_band * FRAGMENT, y_band * TILES * FRAGMENT };
  if constexpr (KIND == CTS_PASS_LUMA && TILE == CTS_TILE_TALL &&
      SAMPLES == Samples::BYTES) {
    const int left = x_band / WARPS * WARPS * FRAGMENT;
    if (params.staged && left + WARPS * FRAGMENT <= writer.width &&
        params.zones[0].at (writer, left, corner[1], WARPS * FRAGMENT,
            TILES * FRAGMENT) == Zone::PICTURE) {
      write_staged (io, left, corner[1], sums[0]);
      return;
    }
  }

  /* A lane holds 4 neighbours in two rows of each 16x16 outputs. */
#pragma unroll
  for (int m = 0; m < TILES; m++) {
    const int down = corner[1] + m * FRAGMENT;
    const int x = (turned ? down : corner[0]) + threadIdx.x % 4 * 4;
    const int y = (turned ? corner[0] : down) + threadIdx.x / 4;
    float pixels[2][4][4];
#pragma unroll
    for (int k = 0; k < 8; k++)
#pragma unroll
      for (int c = 0; c < 4; c++)
        pixels[k / 4][k % 4][c] = c == 3 && IN::MAIN_N < 4
            ? 1
            : sums[c][m][k / 2 % 2][k / 4 * 2 + k % 2];

    const Zone zone =
        params.zones[pass].at (writer, corner[0], down, FRAGMENT, FRAGMENT);
    float coverages[8];
    fill_zone (zone, io.color, pixels, coverages);
    if (IN::MAIN_N == 4 && zone == Zone::PICTURE) {
#pragma unroll
      for (int k = 0; k < 8; k++)
        cts_pixel_isolate (true, 1, 1, pixels[k / 4][k % 4]);
    } else if (zone == Zone::EDGE ||
        (MAY_BE_GRAY && !io.color.has_chroma && zone == Zone::PICTURE)) {
      CtsColor color = io.color;
      color.isolates &= SAMPLES != Samples::BYTES;
      color.has_alpha = IN::MAIN_N == 4;
      color.has_chroma |= !MAY_BE_GRAY;
      color.premultiply &= KIND == CTS_PASS_FULL;
#pragma unroll
      for (int k = 0; k < 8; k++) {
        const int at[2] = { x + k % 4, y + k / 4 * 8 };
        coverages[k] = complete_sums<SAMPLES> (color, main.axes, chroma.axes,
            turned ? at[1] : at[0], turned ? at[0] : at[1],
            pixels[k / 4][k % 4]);
      }
    }
    if (SAMPLES != Samples::BYTES && READS_MAIN && io.coverage) {
      write_coverage<4> (io, pass, x, y, coverages);
      write_coverage<4> (io, pass, x, y + 8, coverages + 4);
    }
    if (x >= writer.width)
      continue;
    constexpr bool IS_DEEP = SAMPLES == Samples::WORDS ||
        SAMPLES == Samples::TEN_BITS || SAMPLES == Samples::PREMULTIPLIED_TEN;
    constexpr Depth DEPTH = IS_DEEP ? Depth::INTEGER : Depth::NOT_REDUCED;
    round_written<KIND, SAMPLES == Samples::FLOATS ? Depth::ANY : DEPTH,
        IN::MAIN_N == 4> (
        io, pass, x, y, 8, pixels, [&] (auto written, const auto &codes) {
          constexpr CtsPassKind WRITTEN = decltype (written)::value;
          if (writes_items (SAMPLES, KIND == CTS_PASS_FULL) &&
              WRITTEN == KIND && io.item.element_bytes)
            write_item<WRITTEN> (io, x, y, 8, codes);
          else
            write_codes<WRITTEN,
                WRITTEN == CTS_PASS_FULL && SAMPLES == Samples::BYTES> (
                writer, x, y, 8, codes);
        });
  }
}

/* The first warp has four lanes for the bands that each warp reads, since every
 * look at a stamp empties the L1. Other threads get NULL. */
__device__ __forceinline__ const CtsBand *
band_to_await (const Params &params, int pass, int x_band, int y_band)
{
  const bool down = threadIdx.x & 1;
  const Bands *axes = params.sources[pass][threadIdx.x >> 1 & 1].axes;
  if (threadIdx.y > 0 || x_band * FRAGMENT >= axes[0].n_out ||
      (pass == 0 && params.luma.active))
    return nullptr;
  return axes[down].bands + (down ? y_band : x_band);
}

/* A warp makes 16 samples along x by 16 or 32 along y. Unless JOINT, pass 0 is
 * luma and pass 1 chroma. */
template <typename IN, bool JOINT, CtsTileShape TILE>
__global__ void
__launch_bounds__ (
    WARP_SIZE *WARPS, resident_warps (IN::SAMPLES, JOINT, TILE) / WARPS)
    kernel (const __grid_constant__ Params params)
{
  int pass, column, row;
  const bool builds = blockIdx.y < params.building_rows;
  if (!builds &&
      !params.launch_grid.locate (
          { blockIdx.x, blockIdx.y - params.building_rows }, &pass, &column,
          &row, JOINT && params.interleaves))
    return;
  if (!builds && threadIdx.y < CTS_N_SOURCES)
    params.sources[pass][threadIdx.y].prefetch.issue (
        row * params.launch_grid.columns[pass] + column, threadIdx.x);
  auto find_x_band = [&] (int warp) {
    return (column * WARPS + warp) >>
        (TILE == IN::LONG_TILE ? __ffs (params.sharers[pass]) - 1 : 0);
  };
  if (params.building_rows) {
    /* A call would cost the kernels with the fewest registers some more. */
    constexpr bool INLINE = resident_warps (IN::SAMPLES, JOINT, TILE) > 16;
    params.builder.template provide<INLINE> (builds,
        builds ? nullptr
               : band_to_await (
                     params, pass, find_x_band (threadIdx.x / 4 % WARPS), row));
    if (builds)
      return;
  }

  const int x_band = find_x_band (threadIdx.y);
  if constexpr (JOINT)
    run_pass<IN, CTS_PASS_FULL, TILE> (params, pass, x_band, row);
  else if (TILE == CTS_TILE_TRANSPOSED && IN::SAMPLES == Samples::BYTES &&
      pass == 0 && params.luma.active)
    params.luma.run (params.io, column, row);
  else if (pass == 0)
    run_pass<IN, CTS_PASS_LUMA, TILE> (params, 0, x_band, row);
  else
    run_pass<IN, CTS_PASS_CHROMA, TILE> (params, 1, x_band, row);
}

struct Instance {
  Samples samples;
  int main_step, main_n, chroma_step, chroma_n;
  void (*kernels[4]) (Params); /* by shape; NULL where there is none */
};

template <typename IN, bool JOINT>
constexpr Instance
instance ()
{
  constexpr bool can_be_tall =
      tiles_for (IN::SAMPLES, JOINT ? CTS_PASS_FULL : CTS_PASS_LUMA,
          CTS_TILE_TALL) > 1;
  Instance it = { IN::SAMPLES, IN::MAIN_STEP, IN::MAIN_N, IN::CHROMA_STEP,
    IN::CHROMA_N };
  it.kernels[CTS_TILE_SHORT] = kernel<IN, JOINT, CTS_TILE_SHORT>;
  if constexpr (IN::IS_COMMON && !JOINT)
    it.kernels[CTS_TILE_TRANSPOSED] = kernel<IN, JOINT, CTS_TILE_TRANSPOSED>;
  if constexpr (can_be_tall)
    it.kernels[CTS_TILE_TALL] = kernel<IN, JOINT, CTS_TILE_TALL>;
  it.kernels[CTS_TILE_LONG] = kernel<IN, JOINT, IN::LONG_TILE>;
  return it;
}

struct Instances {
  const Instance *first;
  size_t count;
};

/* In files of their own, which compile side by side. The first frame waits for
 * the driver to load one whole file. */
Instances per_plane_bytes (), per_plane_fine (), joint_bytes (), joint_fine (),
    per_plane_floats (), joint_floats ();

} // namespace banded
