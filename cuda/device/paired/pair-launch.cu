/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sizes the paired kernel's strips for a step, and launches it. */
#include "device/paired/params.cuh"

using namespace paired;

namespace
{

/* Microseconds, fitted to the survey's jobs on an H100: for a wave of blocks to
 * start; for a block of texels, to a multiprocessor and to its slowest warp;
 * for a band along y, to that warp. */
constexpr struct {
  double wave = 1.6, block = .021, serial_block = .085, serial_band = .86;
  double alone = 1.1; /* where no other block runs while one waits */
} COSTS;

/* Of the shared memory. Fetches that are in flight need the rest as cache. */
constexpr double MOST_SHARE = .72;

struct Shape {
  int warps; /* in a block; 0 if no strip fits */
  int bands[CTS_MAX_PASSES]; /* as in Params */
  int shared_bytes;
  int columns, rows; /* of the grid */
};

const CtsAxis &
axis_of (const CtsStep *step, int p, int a)
{
  return step->passes[p].sources[CTS_SOURCE_MAIN].axes[a];
}

int
count_parts (const CtsStep *step)
{
  return step->out.format->components[0].bits > 8 ? 2 : 1;
}

/* Weights along x are single halves. They keep 10 bits to 0.4 of a code once
 * none is over a half, as where a widened kernel halves the picture. */
bool
is_fine_enough (const CtsStep *step)
{
  const CtsAxis &axis = axis_of (step, 0, 0);
  const int bits = step->out.format->components[0].bits;
  return bits == 8 ||
      (bits == 10 && (axis.stretch >= 2 || axis.filter == CTS_FILTER_POINT));
}

bool
can_run (const CtsStep *step, const CtsCapabilities *gpu)
{
  if (step->kind != CTS_STEP_FILTER || step->n_passes < 2 ||
      step->reads != CTS_READS_PACKED_3 || !Mix::serves (step) ||
      step->transposed || !is_fine_enough (step) || !gpu->mma_takes_subnormals)
    return false;
  for (int k = 0; k < 4; k++)
    if (axis_of (step, k / 2, k % 2).max_taps > count_most_taps (step, gpu))
      return false;
  return true;
}

/* Where it wraps, a period is padded to whole blocks, so that the bands on
 * either side of the seam share them. */
CtsAxis
padded (CtsAxis axis)
{
  if (axis.address == CTS_ADDRESS_WRAP) {
    const int end = cts_div_up (axis.lo + axis.n_in, FRAGMENT) * FRAGMENT;
    axis.lo -= axis.lo % FRAGMENT;
    axis.max_taps += end - axis.lo - axis.n_in;
    axis.n_in = end - axis.lo;
  }
  return axis;
}

/* Rounded up, the most blocks that @outputs of luma and their chroma read along
 * axis @a. */
double
count_blocks (const CtsStep *step, int a, int outputs)
{
  const CtsAxis luma = padded (axis_of (step, 0, a)),
                chroma = padded (axis_of (step, 1, a));
  const double span = outputs * fabs (luma.step) +
      MAX (luma.max_taps, chroma.max_taps) + fabs (chroma.step);
  return MIN (span + BAND_SLACK, luma.n_in) / FRAGMENT + 1;
}

/* A strip that wraps must lie within half a period, which tells its bands'
 * order. */
bool
fits_period (const CtsStep *step, int a, int outputs)
{
  const CtsAxis &axis = axis_of (step, 0, a);
  return axis.address != CTS_ADDRESS_WRAP ||
      2 * FRAGMENT * (count_blocks (step, a, outputs) + 1) < axis.n_in;
}

CtsBanding
cut (const CtsStep *step, int p, int a)
{
  CtsBanding banding = cut_fragments (padded (axis_of (step, p, a)), FRAGMENT,
      a ? 0 : QUAD_SAMPLES, a ? count_parts (step) : 1, !a, true);
  banding.is_exact = !a;
  return banding;
}

/* With @n bands of chroma. */
Shape
shape_of (const CtsStep *step, int warps, int n)
{
  const int luma = n * step->out.format->sub_y;
  const int weights =
      2 * cut (step, 0, 0).band_fragments + cut (step, 1, 0).band_fragments;
  return { warps, { luma, n },
    (int) (weights * sizeof (uint4[WARP_SIZE]) +
        ceil (count_blocks (step, 1, luma * FRAGMENT)) * count_parts (step) *
            sizeof (Rows<1>)),
    cts_div_up (axis_of (step, 1, 0).n_out, FRAGMENT),
    cts_div_up (axis_of (step, 1, 1).n_out, n * FRAGMENT) };
}

/* A strip seldom reads its last block along y, and one of border reads nothing.
 */
double
estimate (const CtsStep *step, const Shape &shape, const CtsCapabilities *gpu)
{
  const CtsPass &chroma = step->passes[1];
  const int strips = Zones::count_shown (chroma, 0, FRAGMENT) *
      Zones::count_shown (chroma, 1, shape.bands[1] * FRAGMENT);
  const double across = count_blocks (step, 0, 2 * FRAGMENT),
               down = count_blocks (step, 1, shape.bands[0] * FRAGMENT) - .9,
               each = (double) strips / gpu->multiprocessors,
               waves = each * shape.warps / RESIDENT_WARPS;
  const double time = COSTS.block * ceil (each) * across * down +
      .5 * (waves + ceil (waves)) *
          (COSTS.wave +
              COSTS.serial_block * ceil (down / shape.warps) * (across - 2) +
              COSTS.serial_band *
                  cts_div_up (shape.bands[0] + shape.bands[1], shape.warps));
  return shape.warps < RESIDENT_WARPS ? time : time * COSTS.alone;
}

/* Tall strips read fewer rows twice, but take more shared memory, which more
 * warps must then share. */
Shape
choose_shape (const CtsStep *step, const CtsCapabilities *gpu)
{
  double least = INFINITY;
  Shape best = {};

  for (int warps = 4; warps <= RESIDENT_WARPS; warps *= 2)
    for (int n = 1; n * (step->out.format->sub_y + 1) <= WARP_SIZE; n++) {
      const Shape shape = shape_of (step, warps, n);
      if ((shape.shared_bytes + CTS_RESERVED_SHARED_BYTES) *
                  (RESIDENT_WARPS / warps) >
              MOST_SHARE * gpu->shared_bytes ||
          !fits_period (step, 0, 2 * FRAGMENT) ||
          !fits_period (step, 1, shape.bands[0] * FRAGMENT))
        break;
      if (const double time = estimate (step, shape, gpu); time < least) {
        least = time;
        best = shape;
      }
    }
  return best;
}

Kernel
kernel_for (const CtsStep *step)
{
  return find_kernel (
      step->in.format->components[0].bits > 8, count_parts (step));
}

void
init_unpacking (const CtsFormat *format, Params *params)
{
  const int word_bytes = format->components[0].word_bytes;
  for (int c = 0; c < 3; c++) {
    const CtsComponent component = format->components[c];
    const int low = component.shift / 8,
              high = component.bits > 8
        ? low + 1
        : format->components[(c + 1) % 3].shift / 8;
    /* The second pair of 3-byte words starts within its first word. */
    for (int i = 0; i < 2; i++)
      params->selectors[i][c] = (low | high << 4) * 0x101 +
          0x1111 * (2 * i * word_bytes % 4) + 0x1100 * word_bytes;
    params->shifts[c] = component.shift % 8;
  }
}

cudaError_t
launch_paired (const CtsLaunch *launch)
{
  const CtsStep *step = launch->step;
  const CtsTables &tables = launch->prepared->tables;
  const Shape &shape = choices_in<Shape> (launch->prepared);
  Params params = { Finish::of (launch), !tables.are_built };

  params.prefetch.init (launch, 0, cts_pass_axes (&step->passes[0]),
      shape.columns * shape.rows, Prefetch::HEAD_BYTES);
  params.mix.init (step, 1, Y_WEIGHT_SCALE, &params, [] (int c) { return c; });
  /* Samples are subnormal halves. */
  params.mix.take_sums (0x1p24f / X_WEIGHT_SCALE);
  for (int p = 0; p < CTS_MAX_PASSES; p++) {
    params.bands[p] = shape.bands[p];
    for (int a = 0; a < 2; a++)
      params.axes[p][a] =
          Bands::of (tables.axes[p][CTS_SOURCE_MAIN][a], axis_of (step, p, a));
  }
  init_unpacking (step->in.format, &params);

  const cudaError_t status =
      tables.are_built ? cudaSuccess : cts_tables_launch (launch);
  return status != cudaSuccess
      ? status
      : launch_kernel (kernel_for (step), dim3 (shape.columns, shape.rows),
            dim3 (WARP_SIZE, shape.warps), launch, params, shape.shared_bytes);
}

} // namespace

/* A strong reduction needs enough strips to fill the GPU. */
bool
cts_paired_suits (
    const CtsKernel *, const CtsStep *step, const CtsCapabilities *gpu)
{
  constexpr int SHORT_BLOCKS = 8;

  if (!can_run (step, gpu))
    return false;
  const Shape least = shape_of (step, 0, 1);
  return least.columns * least.rows >= gpu->multiprocessors ||
      count_blocks (step, 0, 2 * FRAGMENT) <= SHORT_BLOCKS;
}

bool
cts_paired_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  if (!can_run (step, gpu))
    return false;
  const Shape shape = choose_shape (step, gpu);
  if (!shape.warps)
    return false;

  for (int k = 0; k < 4; k++)
    prepared->tables.axes[k / 2][CTS_SOURCE_MAIN][k % 2].banding =
        cut (step, k / 2, k % 2);
  prepared->cache_users[0] = { (const void *) kernel_for (step),
    shape.warps * WARP_SIZE, true };
  choices_in<Shape> (prepared) = shape;
  prepared->launch = launch_paired;
  prepared->texel_mode = prepared->texel_mode == CTS_TEXELS_WORDS
      ? CTS_TEXELS_WIDE
      : CTS_TEXELS_WIDE_NORMALIZED;
  prepared->has_tables = true;
  return true;
}
