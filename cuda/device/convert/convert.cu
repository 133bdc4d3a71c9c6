/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel for convert steps: any format to any other at one size, through
 * the step's colour operations. */
#include "device/convert/tile.cuh"
#include "plan/plan.h"

namespace
{

constexpr int MOST_SHARED_BYTES = 48 << 10, MOST_ROWS = 64;

struct Choices {
  Shape shape;
  uint3 grid;
  int shared_bytes;
};

/* The blocks that should fit on a multiprocessor, which caps their registers.
 */
constexpr int
resident_blocks (Flow flow, bool ops)
{
  return run_of (flow, ops) == 4 ? 5 : 4 - fetches_ahead (flow, ops);
}

template <Flow FLOW, bool OPS>
__global__ void
__launch_bounds__ (WARPS *WARP_SIZE, resident_blocks (FLOW, OPS))
    convert_kernel (const __grid_constant__ Params<OPS> params)
{
  extern __shared__ float4 shared_rows[];
  if (blockIdx.z == 0 && threadIdx.y < CTS_N_SOURCES)
    params.prefetch[threadIdx.y].issue (
        params.tile_row () * gridDim.x + blockIdx.x, threadIdx.x);
  await_previous_kernel ();
  Tile<FLOW, OPS> (params, shared_rows).run ();
}

/* Sizes the tiles, of which @at_once rows run together, and returns the rows of
 * chroma that each holds, @room at most. Tall ones make fewer rows twice, but
 * leave the GPU idle for longer at the end, and a last wave costs half of what
 * it leaves idle. Every warp makes as many rows. */
int
size_tiles (Shape *tiles, float at_once, bool doubles_down, int room)
{
  float least_cost = INFINITY;
  int held = 0;
  for (int made = WARPS; made <= MOST_ROWS; made += WARPS) {
    const int rows = made - 2 * tiles->halo;
    const int input_rows = doubles_down ? made / 2 + CTS_UP_TAPS : 0;
    const int all = input_rows + (tiles->halo ? made : 0);
    if (rows < 2 || all > room)
      continue;
    const float waves = tiles->field_rows / (rows * at_once);
    const float cost =
        (waves + ceilf (waves) + (tiles->halo ? .5f : 1)) * (made + WARPS / 2);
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
  params.output.init (params.io, FLOW == WHOLE || FLOW == DOUBLED);
  params.convert = convert;
  if (FLOW == KEPT)
    params.luma_mix.init (step, &params.io.color);
  if constexpr (OPS)
    params.ops.init (step->ops, *launch->color_tables);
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
  shape.goes_up = step->output != CTS_SLOT_OUTPUT;
  shape.in_420 = in->sub_y > 1;
  shape.out_420 = out->sub_y > 1;
  shape.in_422_packed =
      in->sub_x > 1 && in->components[1].plane == in->components[0].plane;
  shape.out_422_packed =
      out->sub_x > 1 && cts_layout_n_planes (&step->out) == 1;
  shape.in_cosited =
      is_sparse (convert.axes[0].up[0][0], CTS_UP_TAPS, CTS_UP_TAPS / 2, 1);
  shape.out_cosited = is_sparse (
      convert.axes[0].down[0], CTS_DOWN_TAPS, CTS_DOWN_TAPS / 2 - 1, 2);
  shape.ops_finish = true;
  for (int k = 0; k < 12; k++)
    shape.ops_finish &= step->color.matrix[k / 4][k % 4] == (k / 4 == k % 4);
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
  shape.field_rows = height + height % 2;
  const float at_once = (float) resident_blocks (FLOW, OPS) *
      gpu->multiprocessors / (columns * convert.n_fields);
  constexpr int ROW_BYTES = sizeof (ChromaRow<run_of (FLOW, OPS) / 2>);
  choices.shared_bytes = ROW_BYTES *
      size_tiles (&shape, at_once, doubles_down, MOST_SHARED_BYTES / ROW_BYTES);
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
