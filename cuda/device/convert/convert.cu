/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel for convert steps: any format to any other at one size, through
 * the step's colour operations. A warp walks down a strip of one field, a row
 * at a time, and makes all passes at once. Single precision. */
#include "device/common/store.cuh"
#include "device/convert/chroma.cuh"
#include "device/convert/color-ops.cuh"

namespace
{

constexpr int WARPS = CONVERT_THREADS / WARP_SIZE;

struct Strips {
  CtsIo io;
  CtsConvert convert;
  Prefetch prefetch[CTS_N_SOURCES];
  int rows; /* of a field, in each strip; even */
  bool has_margin; /* a warp's first and last lanes only serve their neighbours
                    */
  bool in_420, out_420, out_422_packed;
  bool in_cosited, out_cosited;
  bool writes_chroma_apart; /* in a pass of its own, though it is not subsampled
                             */
  float border[4]; /* converted */
};

template <bool OPS>
struct Params : Strips {
};

template <>
struct Params<true> : Strips {
  ColorOps ops;
};

/* What becomes of chroma along x. */
enum Flow {
  WHOLE,
  DOUBLED,
  HALVED,
  DOUBLED_AND_HALVED,
  KEPT,
};

template <int N>
__device__ __forceinline__ void
draw_bars (const Strips &params, int p, int x, int y, float (&values)[N][4])
{
  const CtsConvertAxis *axes = params.convert.axes;
  const int lo =
      cts_range_holds (axes[1].shown[p], y) ? axes[0].shown[p].lo - x : N;
  const int hi = axes[0].shown[p].hi - x;
  if (lo > 0 || hi < N)
#pragma unroll
    for (int k = 0; k < 4 * N; k++)
      if (k / 4 < lo || k / 4 >= hi)
        values[k / 4][k % 4] = params.border[k % 4];
}

__device__ __forceinline__ void
mix_border (const CtsIo &io, int x, int y, float (&pixels)[RUN][4])
{
  if (x < 0 || x >= io.writers[0].width)
    return;
  const uint4 codes = *(const uint4 *) (io.coverage +
      (size_t) y * io.coverage_stride_bytes + 2 * x);
  constexpr uint32_t WHOLE_PAIR =
      (CTS_WIDENED_ZERO + CTS_WIDENED_ONE) * 0x10001u;
  if ((codes.x ^ WHOLE_PAIR) | (codes.y ^ WHOLE_PAIR) | (codes.z ^ WHOLE_PAIR) |
      (codes.w ^ WHOLE_PAIR))
#pragma unroll
    for (int i = 0; i < RUN; i++)
      cts_pixel_rejoin (&io.color,
          cts_coverage_decode ((&codes.x)[i / 2] >> i % 2 * 16 & 0xffff),
          pixels[i]);
}

/* Takes components FIRST to before END from the input's codes to the output's,
 * from 0 to 1. */
template <int FIRST, int END, int N>
__device__ __forceinline__ void
convert_pixels (const CtsColor &color, bool mixes, float (&pixels)[N][4])
{
  auto with = [&] (bool mixes) {
#pragma unroll
    for (float *pixel : pixels) {
      float codes[4] = { pixel[0], pixel[1], pixel[2], pixel[3] };
#pragma unroll
      for (int c = FIRST; c < END; c++)
        pixel[c] = cts_pixel_convert (&color, mixes, c, codes);
    }
  };
  if (mixes)
    with (true);
  else
    with (false);
}

template <int N>
__device__ __forceinline__ void
preround (const CtsColor &color, float (&pixels)[N][4])
{
  if (color.preround != 0)
#pragma unroll
    for (float *pixel : pixels)
      cts_pixel_preround (&color, pixel);
}

template <CtsPassKind KIND, int N>
__device__ __forceinline__ void
round_values (const CtsColor &color, int x, int y, const float (&values)[N][4],
    uint32_t (&codes)[1][N][4])
{
  quantize<KIND, Written<KIND>::count == 4 ? Depth::ANY : Depth::INTEGER> (
      color, x, y, 0, codes, [&] (int c, int, int i) { return values[i][c]; });
}

/* Whole words of YUY2 and its kin, whose passes would write single bytes. */
__device__ __forceinline__ bool
write_packed_422 (const CtsIo &io, int x, int y, const uint32_t (&luma)[RUN][4],
    const uint32_t (&chroma)[RUN / 2][4])
{
  const CtsTarget &target = io.writers[0].targets[0];
  guint8 *to = target.data - target.store.offset_bytes +
      (size_t) y * target.stride_bytes + 2 * x;
  if (x + RUN > io.writers[0].width || (guintptr) to % sizeof (uint4))
    return false;
  const CtsTarget *others = io.writers[1].targets;
  uint32_t words[4];
#pragma unroll
  for (int i = 0; i < RUN / 2; i++)
    words[i] =
        (__byte_perm (luma[2 * i][0], luma[2 * i + 1][0], 0x1410) & 0xff00ff)
            << 8 * target.store.offset_bytes |
        (chroma[i][1] & 0xff) << 8 * others[0].store.offset_bytes |
        (chroma[i][2] & 0xff) << 8 * others[1].store.offset_bytes;
  write_aligned<4, 4> (to, words);
  return true;
}

template <Flow FLOW, bool OPS>
class Walk
{
  static constexpr bool READS_HALF = FLOW != WHOLE && FLOW != HALVED;
  static constexpr bool WRITES_HALF = FLOW != WHOLE && FLOW != DOUBLED;
  static constexpr int TAPS = OPS ? CTS_SHORT_DOWN_TAPS : CTS_DOWN_TAPS;

  const Params<OPS> &params;
  const CtsIo &io = params.io;
  const CtsConvert &convert = params.convert;
  const int field = blockIdx.z;
  const int lane = (int) threadIdx.x - params.has_margin;
  const int lanes = WARP_SIZE - 2 * params.has_margin;
  const int x = RUN * ((int) blockIdx.x * lanes + lane);
  const bool writes = lane >= 0 && lane < lanes && x < io.writers[0].width;
  /* Chroma goes from row to row of 4:2:0. */
  const bool copies = FLOW == KEPT && params.in_420 && params.out_420;
  DownwardDoubler doubler;
  DownwardHalver<TAPS> halver;
  float pixels[RUN][4], chroma[RUN / 2][4];

  __device__ __forceinline__ void read_whole (int y)
  {
    Run<RUN> run;
    const bool has_alpha = FLOW == WHOLE && io.color.has_alpha;
    if (has_alpha)
      run.fetch<3, 1> (io.reader, x, y);
    if (convert.reads_chroma) {
      run.fetch<0, 3> (io.reader, x, y);
      run.decode<0, 3> (io.reader, pixels);
    } else {
      run.fetch<0, 1> (io.reader, x, y);
      run.decode<0, 1> (io.reader, pixels);
#pragma unroll
      for (float *pixel : pixels)
        pixel[1] = pixel[2] = io.color.absent[1];
    }
    if (has_alpha)
      run.decode<3, 1> (io.reader, pixels);
#pragma unroll
    for (float *pixel : pixels)
      pixel[3] = has_alpha ? pixel[3] * io.color.alpha_scale : 1;
  }

  /* @i counts in the field. */
  __device__ __forceinline__ void read_subsampled (int i, int y)
  {
    const bool doubles = FLOW != KEPT || io.color.mixes;
    const bool filters = params.in_420 && (doubles || !copies);
    const bool fetches = !params.in_420 || (copies && i % 2 == 0);
    Run<RUN> luma;
    Run<RUN / 2> half;
    luma.fetch<0, 1> (io.reader, x, y);
    if (fetches)
      half.fetch<1, 2> (io.reader, x >> 1,
          cts_field_row (&convert, field, convert.axes[1].chroma,
              params.in_420 ? i / 2 : i));
    if (filters)
      doubler.get (io.reader, convert, field, x, i, chroma);
    else if (fetches)
      half.decode<1, 2> (io.reader, chroma);
    if (doubles)
      double_across (convert.axes[0], params.in_cosited, x, chroma, pixels);
    if (FLOW == KEPT && filters && fetches)
      half.decode<1, 2> (io.reader, chroma);
    luma.decode<0, 1> (io.reader, pixels);
#pragma unroll
    for (float *pixel : pixels)
      pixel[3] = 1;
  }

  /* Makes the output's values for the field's row @i, or the nearest in the
   * picture. */
  __device__ __forceinline__ void make_pixels (int i)
  {
    const CtsRange rows = convert.axes[1].pixels;
    const int y = cts_field_row (&convert, field, rows, i);
    if constexpr (READS_HALF)
      read_subsampled (
          copies ? i : cts_field_clamp (&convert, field, rows, i), y);
    else
      read_whole (y);

    if constexpr (OPS) {
      params.ops.apply (pixels);
      if (!READS_HALF && io.coverage)
        mix_border (io, x, y, pixels);
    } else if (READS_HALF && (FLOW != KEPT || io.color.mixes)) {
      preround (io.color, pixels);
    }
    convert_pixels<0, FLOW == KEPT ? 1 : 3> (
        io.color, OPS || io.color.mixes, pixels);
  }

  __device__ __forceinline__ void write_whole (int y)
  {
    uint32_t codes[1][RUN][4];
    if (OPS && !READS_HALF && convert.has_bars)
      draw_bars (params, 0, x, y, pixels);
    round_values<CTS_PASS_FULL> (io.color, x, y, pixels, codes);
#pragma unroll 1
    for (int p = 0; writes && p <= params.writes_chroma_apart; p++)
      write_codes<CTS_PASS_FULL> (io.writers[p], x, y, 0, codes);
  }

  /* Writes the luma of the field's row @i, if it is the strip's own, and any
   * chroma that this row completes. */
  __device__ __forceinline__ void write_subsampled (
      int i, bool is_own, int top, int halo)
  {
    const int y = i * convert.n_fields + field;
    uint32_t luma_codes[1][RUN][4], chroma_codes[1][RUN / 2][4];
    if (FLOW != KEPT)
      halve_across<TAPS> (
          convert.axes[0], params.out_cosited, x, pixels, chroma);
    if (halo)
      halver.add (convert.axes[1].down[field], i, chroma);

    const int first = halo ? i - halo - 1 : i; /* of the chroma sample's rows */
    const int chroma_y =
        params.out_420 ? first / 2 * convert.n_fields + field : y;
    const bool has_chroma = first >= top && (!params.out_420 || i % 2 == 0);
    const bool has_bars = OPS && !READS_HALF && convert.has_bars;
    if (!writes)
      return;
    if (has_chroma) {
      if (FLOW == KEPT) {
#pragma unroll
        for (float *sample : chroma)
          sample[0] = 0;
        preround (io.color, chroma);
        convert_pixels<1, 3> (io.color, true, chroma);
      }
      if (has_bars)
        draw_bars (params, 1, x >> 1, chroma_y, chroma);
      round_values<CTS_PASS_CHROMA> (
          io.color, x >> 1, chroma_y, chroma, chroma_codes);
    }
    if (is_own) {
      if (has_bars)
        draw_bars (params, 0, x, y, pixels);
      round_values<CTS_PASS_LUMA> (io.color, x, y, pixels, luma_codes);
      if (params.out_422_packed && y < io.writers[0].height &&
          write_packed_422 (io, x, y, luma_codes[0], chroma_codes[0]))
        return;
      write_codes<CTS_PASS_LUMA> (io.writers[0], x, y, 0, luma_codes);
    }
    if (has_chroma)
      write_codes<CTS_PASS_CHROMA> (
          io.writers[1], x >> 1, chroma_y, 0, chroma_codes);
  }

public:
  __device__ __forceinline__ Walk (const Params<OPS> &params) : params (params)
  {
  }

  __device__ __forceinline__ void run (int top, int bottom)
  {
    const int halo =
        WRITES_HALF && params.out_420 && !copies ? TAPS / 2 - 1 : 0;
#pragma unroll 1
    for (int i = top - halo; i < bottom + halo; i++) {
      make_pixels (i);
      if constexpr (WRITES_HALF)
        write_subsampled (i, i >= top && i < bottom, top, halo);
      else
        write_whole (i * convert.n_fields + field);
    }
  }
};

/* The warps that should fit on a multiprocessor, which caps their registers. */
constexpr int
resident_warps (Flow flow, bool ops)
{
  return ops || flow == HALVED || flow == KEPT ? 16 : 24;
}

template <Flow FLOW, bool OPS>
__global__ void
__launch_bounds__ (CONVERT_THREADS, resident_warps (FLOW, OPS) / WARPS)
    convert_kernel (const __grid_constant__ Params<OPS> params)
{
  if (blockIdx.z == 0)
    params.prefetch[threadIdx.y].issue (
        blockIdx.y * gridDim.x + blockIdx.x, threadIdx.x);
  await_previous_kernel ();

  const int n_fields = params.convert.n_fields;
  const int end = 2 * cts_div_up (params.io.writers[0].height, 2 * n_fields);
  const int top = (blockIdx.y * WARPS + threadIdx.y) * params.rows;
  if (top < end)
    Walk<FLOW, OPS> (params).run (top, min (top + params.rows, end));
}

/* Whether the weights at every @step from @middle are 0. */
bool
is_sparse (const float *weights, int n, int middle, int step)
{
  for (int t = middle % step; t < n; t += step)
    if (t != middle && weights[t] != 0)
      return false;
  return true;
}

template <Flow FLOW, bool OPS>
cudaError_t
launch_convert (const CtsLaunch *launch)
{
  const CtsStep *step = launch->step;
  const CtsConvert &convert = step->convert;
  const CtsFormat *in = step->in.format, *out = step->out.format;
  Params<OPS> params = {};

  params.io = *launch->io;
  params.convert = convert;
  if constexpr (OPS)
    params.ops = { step->ops, *launch->color_tables };
  params.has_margin = FLOW != WHOLE && (FLOW != KEPT || step->color.mixes);
  params.in_420 = in->sub_y > 1;
  params.out_420 = out->sub_y > 1;
  params.out_422_packed =
      out->sub_x > 1 && cts_layout_n_planes (&step->out) == 1;
  params.in_cosited =
      is_sparse (convert.axes[0].up[0][0], CTS_UP_TAPS, CTS_UP_TAPS / 2, 1);
  params.out_cosited = is_sparse (
      convert.axes[0].down[0], CTS_DOWN_TAPS, CTS_DOWN_TAPS / 2 - 1, 2);
  params.writes_chroma_apart = step->n_passes > 1;
  for (int c = 0; c < 4; c++)
    params.border[c] =
        cts_pixel_convert (&step->color, true, c, step->color.border);

  /* Tall strips make fewer rows twice, but must all run at once, or be many. */
  const int columns =
      cts_div_up (step->out.width, RUN * (WARP_SIZE - 2 * params.has_margin));
  const int height = cts_div_up (step->passes[0].height, convert.n_fields);
  const int strips = MAX (resident_warps (FLOW, OPS) * launch->multiprocessors /
          (columns * convert.n_fields),
      1);
  const bool repeats_rows =
      FLOW != WHOLE && (FLOW != KEPT || in->sub_y != out->sub_y);
  const int rounds = cts_div_up (height, strips * (repeats_rows ? 32 : 8));
  params.rows = 2 * cts_div_up (height, 2 * strips * rounds);
  const dim3 grid (
      columns, cts_div_up (height, params.rows * WARPS), convert.n_fields);

  const CtsAxis *axes = step->passes[0].sources[CTS_SOURCE_MAIN].axes;
  const CtsAxis *chroma =
      step->passes[step->n_passes - 1].sources[CTS_SOURCE_CHROMA].axes;
  params.prefetch[0].init (launch, 0, axes, (int) (grid.x * grid.y));
  if (convert.reads_chroma &&
      in->components[1].plane != in->components[0].plane)
    params.prefetch[1].init (
        launch, 1, chroma->n_out ? chroma : axes, (int) (grid.x * grid.y));
  return launch_kernel (
      convert_kernel<FLOW, OPS>, grid, dim3 (WARP_SIZE, WARPS), launch, params);
}

} // namespace

bool
cts_convert_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *, CtsPrepared *prepared)
{
  static constexpr decltype (prepared->launch) launchers[2][2][2] = {
    { { launch_convert<WHOLE, false>, launch_convert<HALVED, false> },
        { launch_convert<DOUBLED, false>, launch_convert<KEPT, false> } },
    { { launch_convert<WHOLE, true>, launch_convert<HALVED, true> },
        { launch_convert<DOUBLED, true>,
            launch_convert<DOUBLED_AND_HALVED, true> } },
  };
  const bool reads_half =
      step->convert.reads_chroma && step->in.format->sub_x > 1;

  prepared->launch =
      launchers[step->ops.count > 0][reads_half][step->out.format->sub_x > 1];
  if (prepared->texel_mode == CTS_TEXELS_WORDS)
    prepared->texel_mode = CTS_TEXELS_QUADS;
  return step->kind == CTS_STEP_CONVERT;
}
