/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel for convert steps: any format to any other at one size, through
 * the step's colour operations. A block makes a tile of one field, in all
 * passes at once, and each of its warps a row at a time. Single precision. */
#include "device/common/quads.cuh"
#include "device/common/store.cuh"
#include "device/convert/chroma.cuh"
#include "device/convert/color-ops.cuh"

namespace
{

constexpr int WARPS = 8;
constexpr int MOST_SHARED_BYTES = 48 << 10, MOST_ROWS = 64;

struct Frames {
  CtsIo io;
  CtsConvert convert;
  Prefetch prefetch[CTS_N_SOURCES];
};

/* What is worked out once for a step. */
struct Shape {
  int rows; /* of a field, in each tile; even */
  int halo; /* further rows above and below, where chroma is halved down */
  int input_rows; /* of chroma in shared memory, where it is doubled down */
  bool has_margin; /* a warp's first and last lanes only serve their neighbours
                    */
  bool in_420, out_420, out_422_packed;
  bool in_cosited, out_cosited;
  float border[4]; /* converted */
  Quads quads;
};

struct Tiles : Frames, Shape {
};

struct Choices {
  Shape shape;
  uint3 grid;
  int shared_bytes;
};

template <bool OPS>
struct Params : Tiles {
};

template <>
struct Params<true> : Tiles {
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
draw_bars (const Tiles &params, int p, int x, int y, float (&values)[N][4])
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

template <int N>
__device__ __forceinline__ void
mix_border (const CtsIo &io, int x, int y, float (&pixels)[N][4])
{
  if (x < 0 || x >= io.writers[0].width)
    return;
  const uint2 *row = (const uint2 *) (io.coverage +
      (size_t) y * io.coverage_stride_bytes + 2 * x);
  constexpr uint32_t WHOLE_PAIR =
      (CTS_WIDENED_ZERO + CTS_WIDENED_ONE) * 0x10001u;
#pragma unroll
  for (int q = 0; q < N / 4; q++) {
    const uint2 codes = row[q];
    if ((codes.x ^ WHOLE_PAIR) | (codes.y ^ WHOLE_PAIR))
#pragma unroll
      for (int i = 0; i < 4; i++)
        cts_pixel_rejoin (&io.color,
            cts_coverage_decode ((&codes.x)[i / 2] >> i % 2 * 16 & 0xffff),
            pixels[4 * q + i]);
  }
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

/* Luma is whole codes already. */
template <int N>
__device__ __forceinline__ void
preround (const CtsColor &color, float (&pixels)[N][4])
{
  if (color.preround != 0)
#pragma unroll
    for (float *pixel : pixels) {
      const float luma = pixel[0];
      cts_pixel_preround (&color, pixel);
      pixel[0] = luma;
    }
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
template <int N>
__device__ __forceinline__ bool
write_packed_422 (const CtsIo &io, int x, int y, const uint32_t (&luma)[N][4],
    const uint32_t (&chroma)[N / 2][4])
{
  const CtsTarget &target = io.writers[0].targets[0];
  guint8 *to = target.data - target.store.offset_bytes +
      (size_t) y * target.stride_bytes + 2 * x;
  if (x + N > io.writers[0].width || (guintptr) to % (2 * N))
    return false;
  const CtsTarget *others = io.writers[1].targets;
  uint32_t words[4];
#pragma unroll
  for (int i = 0; i < N / 2; i++)
    words[i] =
        (__byte_perm (luma[2 * i][0], luma[2 * i + 1][0], 0x1410) & 0xff00ff)
            << 8 * target.store.offset_bytes |
        (chroma[i][1] & 0xff) << 8 * others[0].store.offset_bytes |
        (chroma[i][2] & 0xff) << 8 * others[1].store.offset_bytes;
  write_aligned<4, N / 2> (to, words);
  return true;
}

/* A lane's pixels. Where it needs few neighbours, 4 leave the registers for
 * more warps. */
constexpr __host__ __device__ int
run_of (Flow flow, bool ops)
{
  return flow == WHOLE || (flow == HALVED && ops) ? 4 : RUN;
}

constexpr __host__ __device__ int
down_taps (bool ops)
{
  return ops ? CTS_SHORT_DOWN_TAPS : CTS_DOWN_TAPS;
}

/* The first row of the input's 4:2:0 chroma that row @i weighs. */
__device__ __forceinline__ int
first_chroma_row (int i)
{
  return (i + 1) / 2 - CTS_UP_TAPS / 2;
}

/* Rows are counted in the field. */
template <Flow FLOW, bool OPS>
class Tile
{
  static constexpr bool READS_HALF = FLOW != WHOLE && FLOW != HALVED;
  static constexpr bool WRITES_HALF = FLOW != WHOLE && FLOW != DOUBLED;
  static constexpr int N = run_of (FLOW, OPS), TAPS = down_taps (OPS);

  const Params<OPS> &params;
  const CtsIo &io = params.io;
  const CtsConvert &convert = params.convert;
  ChromaRow<N / 2> *const inputs, *const outputs = inputs + params.input_rows;
  const int field = blockIdx.z, top = blockIdx.y * params.rows;
  const int lane = (int) threadIdx.x - params.has_margin;
  const int lanes = WARP_SIZE - 2 * params.has_margin;
  const int x = N * ((int) blockIdx.x * lanes + lane);
  const bool writes = lane >= 0 && lane < lanes && x < io.writers[0].width;
  const bool has_bars = OPS && !READS_HALF && convert.has_bars;
  float pixels[N][4], chroma[N / 2][4];

  __device__ __forceinline__ int nearest_row (int i) const
  {
    return cts_field_clamp (&convert, field, convert.axes[1].pixels, i);
  }

  __device__ __forceinline__ void read_chroma (int i)
  {
    if constexpr (READS_HALF)
      params.quads.template read<1, 2> (io.reader, x >> 1,
          cts_field_row (&convert, field, convert.axes[1].chroma, i), chroma);
  }

  __device__ __forceinline__ void read_whole (int y)
  {
    if (convert.reads_chroma) {
      params.quads.template read<0, 3> (io.reader, x, y, pixels);
    } else {
      params.quads.template read<0, 1> (io.reader, x, y, pixels);
#pragma unroll
      for (float *pixel : pixels)
        pixel[1] = pixel[2] = io.color.absent[1];
    }
    const bool has_alpha = FLOW == WHOLE && io.color.has_alpha;
    if (has_alpha)
      params.quads.template read<3, 1> (io.reader, x, y, pixels);
#pragma unroll
    for (float *pixel : pixels)
      pixel[3] = has_alpha ? pixel[3] * io.color.alpha_scale : 1;
  }

  /* Leaves the pixels' chroma unset where no matrix needs it. */
  __device__ __forceinline__ void read_subsampled (
      int i, int y, int first_input)
  {
    uint4 luma[N / 4];
    params.quads.fetch (io.reader, 0, luma, Quads::along_row (x, y));
    if (params.input_rows)
      filter_down<CTS_UP_TAPS> (inputs + first_chroma_row (i) - first_input,
          convert.axes[1].up[field][i & 1], chroma);
    else if (!params.in_420)
      read_chroma (i);
    if (FLOW != KEPT || io.color.mixes)
      double_across (convert.axes[0], params.in_cosited, x, chroma, pixels);
    params.quads.template decode<false> (0, luma, pixels);
#pragma unroll
    for (float *pixel : pixels)
      pixel[3] = 1;
  }

  /* Makes the output's values for row @i, or the nearest in the picture. */
  __device__ __forceinline__ void make_pixels (int i, int first_input)
  {
    const int y = cts_field_row (&convert, field, convert.axes[1].pixels, i);
    if constexpr (READS_HALF)
      read_subsampled (nearest_row (i), y, first_input);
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
    uint32_t codes[1][N][4];
    if (has_bars)
      draw_bars (params, 0, x, y, pixels);
    round_values<CTS_PASS_FULL> (io.color, x, y, pixels, codes);
    if (writes)
      write_codes_unrolled<CTS_PASS_FULL> (io.writers[0], x, y, 0, codes);
  }

  __device__ __forceinline__ void round_chroma (
      int y, uint32_t (&codes)[1][N / 2][4])
  {
    if (FLOW == KEPT) {
#pragma unroll
      for (float *sample : chroma)
        sample[0] = 0;
      preround (io.color, chroma);
      convert_pixels<1, 3> (io.color, true, chroma);
    }
    if (has_bars)
      draw_bars (params, 1, x >> 1, y, chroma);
    round_values<CTS_PASS_CHROMA> (io.color, x >> 1, y, chroma, codes);
  }

  /* Writes luma, and chroma if it has as many rows. */
  __device__ __forceinline__ void write_subsampled (int y)
  {
    uint32_t luma_codes[1][N][4], chroma_codes[1][N / 2][4];
    if (has_bars)
      draw_bars (params, 0, x, y, pixels);
    round_values<CTS_PASS_LUMA> (io.color, x, y, pixels, luma_codes);
    if (!params.out_420) {
      round_chroma (y, chroma_codes);
      if (params.out_422_packed && y < io.writers[0].height &&
          write_packed_422 (io, x, y, luma_codes[0], chroma_codes[0]))
        return;
      write_codes<CTS_PASS_CHROMA> (io.writers[1], x >> 1, y, 0, chroma_codes);
    }
    write_codes_unrolled<CTS_PASS_LUMA> (io.writers[0], x, y, 0, luma_codes);
  }

  /* Row @k of the tile's 4:2:0 chroma. With no halo, it is the input's own. */
  __device__ __forceinline__ void write_chroma_420 (int k)
  {
    const int y = (top / 2 + k) * convert.n_fields + field;
    uint32_t codes[1][N / 2][4];
    if (FLOW == KEPT && !params.halo)
      read_chroma (top / 2 + k);
    else
      filter_down<TAPS> (outputs + 2 * k,
          convert.axes[1].down[field] + (CTS_DOWN_TAPS - TAPS) / 2, chroma);
    round_chroma (y, codes);
    write_codes<CTS_PASS_CHROMA> (io.writers[1], x >> 1, y, 0, codes);
  }

public:
  __device__ __forceinline__ Tile (const Params<OPS> &params, float4 *shared)
      : params (params), inputs ((ChromaRow<N / 2> *) shared)
  {
  }

  __device__ __forceinline__ void run ()
  {
    const int end = 2 * cts_div_up (io.writers[0].height, 2 * convert.n_fields);
    const int rows = min (params.rows, end - top),
              halo = WRITES_HALF ? params.halo : 0;
    const int first_input = first_chroma_row (nearest_row (top - halo));

    if (READS_HALF && params.input_rows) {
#pragma unroll 1
      for (int k = threadIdx.y; k < params.input_rows; k += WARPS) {
        read_chroma (first_input + k);
        inputs[k].put (chroma);
      }
      __syncthreads ();
    }
#pragma unroll 1
    for (int k = (int) threadIdx.y - halo; k < rows + halo; k += WARPS) {
      const int y = (top + k) * convert.n_fields + field;
      make_pixels (top + k, first_input);
      if constexpr (WRITES_HALF) {
        if (FLOW != KEPT)
          halve_across<TAPS> (
              convert.axes[0], params.out_cosited, x, pixels, chroma);
        if (halo)
          outputs[k + halo].put (chroma);
        if (writes && k >= 0 && k < rows)
          write_subsampled (y);
      } else {
        write_whole (y);
      }
    }
    if (WRITES_HALF && params.out_420) {
      if (halo)
        __syncthreads ();
#pragma unroll 1
      for (int k = threadIdx.y; writes && k < rows / 2; k += WARPS)
        write_chroma_420 (k);
    }
  }
};

/* The blocks that should fit on a multiprocessor, which caps their registers.
 */
constexpr int
resident_blocks (Flow flow, bool ops)
{
  return run_of (flow, ops) == 4 ? 5 : (ops ? 3 : 4);
}

template <Flow FLOW, bool OPS>
__global__ void
__launch_bounds__ (WARPS *WARP_SIZE, resident_blocks (FLOW, OPS))
    convert_kernel (const __grid_constant__ Params<OPS> params)
{
  extern __shared__ float4 shared_rows[];
  if (blockIdx.z == 0 && threadIdx.y < CTS_N_SOURCES)
    params.prefetch[threadIdx.y].issue (
        blockIdx.y * gridDim.x + blockIdx.x, threadIdx.x);
  await_previous_kernel ();
  Tile<FLOW, OPS> (params, shared_rows).run ();
}

/* Sizes the tiles, of which @at_once rows run together, and returns the rows of
 * chroma that each holds, @room at most. Tall ones make fewer rows twice, but
 * leave the GPU idle for longer at the end. Every warp makes as many rows. */
int
size_tiles (
    Shape *tiles, int height, float at_once, bool doubles_down, int room)
{
  float least_cost = INFINITY;
  int held = 0;
  for (int made = WARPS; made <= MOST_ROWS; made += WARPS) {
    const int rows = made - 2 * tiles->halo;
    const int input_rows = doubles_down ? made / 2 + CTS_UP_TAPS : 0;
    const int all = input_rows + (tiles->halo ? made : 0);
    if (rows < 2 || all > room)
      continue;
    const float cost =
        (cts_div_up (height, rows) / at_once + .5f) * (made + WARPS / 2);
    if (cost < least_cost) {
      least_cost = cost;
      tiles->rows = rows;
      tiles->input_rows = input_rows;
      held = all;
    }
  }
  return held;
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

/* Gives the first pass the second's planes, which have as many samples. */
void
join_writers (CtsWriter writers[CTS_MAX_PASSES])
{
  for (int t = 0; t < writers[1].n_targets; t++)
    writers[0].targets[writers[0].n_targets++] = writers[1].targets[t];
  if (writers[1].planar_bytes != writers[0].planar_bytes)
    writers[0].planar_bytes = 0;
}

template <Flow FLOW, bool OPS>
cudaError_t
launch_convert (const CtsLaunch *launch)
{
  const CtsStep *step = launch->step;
  const CtsConvert &convert = step->convert;
  const CtsFormat *in = step->in.format;
  const Choices &choices = choices_in<Choices> (launch->prepared);
  const dim3 grid = choices.grid;
  Params<OPS> params = {};

  params.io = *launch->io;
  if ((FLOW == WHOLE || FLOW == DOUBLED) && step->n_passes > 1)
    join_writers (params.io.writers);
  params.convert = convert;
  if constexpr (OPS)
    params.ops = { step->ops, *launch->color_tables };
  (Shape &) params = choices.shape;

  const CtsAxis *axes = step->passes[0].sources[CTS_SOURCE_MAIN].axes;
  const CtsAxis *chroma =
      step->passes[step->n_passes - 1].sources[CTS_SOURCE_CHROMA].axes;
  params.prefetch[0].init (launch, 0, axes, (int) (grid.x * grid.y));
  if (convert.reads_chroma &&
      in->components[1].plane != in->components[0].plane)
    params.prefetch[1].init (
        launch, 1, chroma->n_out ? chroma : axes, (int) (grid.x * grid.y));
  return launch_kernel (convert_kernel<FLOW, OPS>, grid,
      dim3 (WARP_SIZE, WARPS), launch, params, choices.shared_bytes);
}

template <Flow FLOW, bool OPS>
void
prepare (const CtsStep *step, const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  const CtsConvert &convert = step->convert;
  const CtsFormat *in = step->in.format, *out = step->out.format;
  Choices &choices = choices_in<Choices> (prepared);
  Shape &shape = choices.shape;

  shape.quads = Quads::prepare (step, prepared);
  shape.has_margin = FLOW != WHOLE && (FLOW != KEPT || step->color.mixes);
  shape.in_420 = in->sub_y > 1;
  shape.out_420 = out->sub_y > 1;
  shape.out_422_packed =
      out->sub_x > 1 && cts_layout_n_planes (&step->out) == 1;
  shape.in_cosited =
      is_sparse (convert.axes[0].up[0][0], CTS_UP_TAPS, CTS_UP_TAPS / 2, 1);
  shape.out_cosited = is_sparse (
      convert.axes[0].down[0], CTS_DOWN_TAPS, CTS_DOWN_TAPS / 2 - 1, 2);
  for (int c = 0; c < 4; c++)
    shape.border[c] =
        cts_pixel_convert (&step->color, true, c, step->color.border);

  const bool keeps_rows = FLOW == KEPT && shape.in_420 && shape.out_420;
  const bool doubles_down =
      FLOW != WHOLE && shape.in_420 && (!keeps_rows || step->color.mixes);
  shape.halo = shape.out_420 && !keeps_rows ? down_taps (OPS) / 2 - 1 : 0;

  const int columns = cts_div_up (
      step->out.width, run_of (FLOW, OPS) * (WARP_SIZE - 2 * shape.has_margin));
  const int height = cts_div_up (step->passes[0].height, convert.n_fields);
  const float at_once = (float) resident_blocks (FLOW, OPS) *
      gpu->multiprocessors / (columns * convert.n_fields);
  constexpr int ROW_BYTES = sizeof (ChromaRow<run_of (FLOW, OPS) / 2>);
  choices.shared_bytes = ROW_BYTES *
      size_tiles (
          &shape, height, at_once, doubles_down, MOST_SHARED_BYTES / ROW_BYTES);
  choices.grid =
      dim3 (columns, cts_div_up (height, shape.rows), convert.n_fields);
  prepared->launch = launch_convert<FLOW, OPS>;
}

} // namespace

bool
cts_convert_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  static constexpr decltype (&prepare<WHOLE, false>) preparers[2][2][2] = {
    { { prepare<WHOLE, false>, prepare<HALVED, false> },
        { prepare<DOUBLED, false>, prepare<KEPT, false> } },
    { { prepare<WHOLE, true>, prepare<HALVED, true> },
        { prepare<DOUBLED, true>, prepare<DOUBLED_AND_HALVED, true> } },
  };
  const bool reads_half =
      step->convert.reads_chroma && step->in.format->sub_x > 1;

  if (step->kind != CTS_STEP_CONVERT)
    return false;
  preparers[step->ops.count > 0][reads_half][step->out.format->sub_x > 1](
      step, gpu, prepared);
  return true;
}
