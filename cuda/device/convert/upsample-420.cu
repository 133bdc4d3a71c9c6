/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* 8-bit 4:2:0 to a format with no subsampling, at the same size. Luma is copied
 * and chroma is doubled, so each axis has only two rows of weights and needs no
 * table. Single precision. */
#include "device/common/launch.cuh"
#include "device/common/fetch.cuh"
#include "device/common/store.cuh"

namespace
{

constexpr int THREADS = 64;
constexpr int WIDTH = 4; /* pixels for each thread */
constexpr int BLOCKS = 8; /* on a multiprocessor */
constexpr int TAPS = 6;

struct Params {
  CtsIo io;
  Prefetch prefetch[CTS_N_SOURCES]; /* a warp for each */
  int height; /* rows for each thread: a multiple of 4 */
  /* By axis and by the pixel's parity p: pixel 2k + p weighs chroma samples
   * from k + p - 3 on. */
  float weights[2][2][TAPS];
};

/* Two rows of chroma at the thread's WIDTH pixels. */
using Rows = float[2][WIDTH][2];

/* The texture clamps at the plane's edges, which are the picture's. */
template <bool COSITED>
__device__ __forceinline__ void
filter_across (
    const Params &params, const CtsFetcher &fetcher, int x, int y, Rows &rows)
{
  float quads[4][2][2][4];
#pragma unroll
  for (int q = 0; q < 4; q++)
    cts_fetch_quad (
        &fetcher, 1, 2, (float) (x / 2) + (2 * q - 2), y + 1, quads[q]);

#pragma unroll
  for (int k = 0; k < 2 * WIDTH * 2; k++) {
    const int r = k / (2 * WIDTH), i = k / 2 % WIDTH, c = k % 2;
    float sum = 0;
#pragma unroll
    for (int t = 0; t < TAPS; t++) {
      const int at = (i + 1) / 2 + t;
      if (!COSITED || i % 2 || t == 3)
        sum += params.weights[0][i % 2][t] * quads[at / 2][r][at % 2][1 + c];
    }
    rows[r][i][c] = sum;
  }
}

/* A thread walks down its pixels 4 rows at a time, with the 8 rows of chroma
 * around them. With COSITED, even pixels have one tap along x. With PAIRS,
 * chroma is one plane. */
template <bool COSITED, bool PAIRS>
__global__ void
__launch_bounds__ (THREADS, BLOCKS)
    upsample_420 (const __grid_constant__ Params params)
{
  const CtsWriter &writer = params.io.writers[0];
  CtsReader reader = params.io.reader;
  if (PAIRS)
    reader.textures[2] = reader.textures[1];
  const CtsFetcher fetcher = { reader, Words::BYTE_FIELDS };
  const int x = (blockIdx.x * THREADS + threadIdx.x) * WIDTH,
            top = blockIdx.y * params.height;
  params.prefetch[threadIdx.x / 32].issue (
      blockIdx.y * gridDim.x + blockIdx.x, threadIdx.x % 32);
  await_previous_kernel ();
  if (x >= writer.width)
    return;

  Rows window[4];
#pragma unroll
  for (int w = 0; w < 3; w++)
    filter_across<COSITED> (params, fetcher, x, top / 2 - 3 + 2 * w, window[w]);

#pragma unroll 1
  for (int y = top; y < min (top + params.height, writer.height); y += 4) {
    float luma[2][2][2][2][4];
#pragma unroll
    for (int q = 0; q < 4; q++)
      cts_fetch_quad (&fetcher, 0, 1, (float) x + (q % 2 * 2 + 1),
          (float) y + (q / 2 * 2 + 1), luma[q / 2][q % 2]);
    filter_across<COSITED> (params, fetcher, x, y / 2 + 3, window[3]);

#pragma unroll
    for (int half = 0; half < 2; half++) {
      float pixels[2][WIDTH][4];
#pragma unroll
      for (int k = 0; k < 2 * WIDTH; k++) {
        const int r = k / WIDTH, i = k % WIDTH;
        float *pixel = pixels[r][i];
        pixel[0] = luma[half][i / 2][r][i % 2][0] * 0x1p126f;
        pixel[1] = pixel[2] = 0;
        pixel[3] = 1;
#pragma unroll
        for (int t = 0; t < 2 * TAPS; t++) {
          const int at = half + r + t / 2;
          pixel[1 + t % 2] +=
              params.weights[1][r][t / 2] * window[at / 2][at % 2][i][t % 2];
        }
      }
      uint32_t codes[2][WIDTH][4];
      round_pixels<CTS_PASS_FULL, Depth::NOT_REDUCED> (
          params.io.color, x, y + 2 * half, 1, pixels, codes);
      /* The output is large, and would push the prefetched input out. */
      write_codes_unrolled<CTS_PASS_FULL, true> (
          writer, x, y + 2 * half, 1, codes);
    }
#pragma unroll
    for (int k = 0; k < 3 * 2 * WIDTH * 2; k++)
      (&window[0][0][0][0])[k] = (&window[1][0][0][0])[k];
  }
}

/* The rows of two pixels in the middle of an axis that is long enough. They are
 * whole 2^-15ths that add up to 1, so that flat chroma comes out exact. */
void
find_weights (CtsAxis axis, float gain, float weights[2][TAPS])
{
  axis.n_in = 4 * TAPS;
  axis.cover_hi = axis.n_out = 2 * axis.n_in;
  axis.max_taps = TAPS;
  for (int p = 0; p < 2; p++) {
    float taps[TAPS];
    const CtsRow row = cts_axis_row (&axis, 2 * TAPS + p, taps, 1);
    float sum = 0, given = 0;
    for (int i = 0; i < row.count; i++) {
      sum += taps[i];
      const float weight = roundf (sum * 0x1p15f) * 0x1p-15f - given;
      weights[p][row.first + i - (TAPS + p - 3)] = gain * weight;
      given += weight;
    }
  }
}

struct Choices {
  void (*kernel) (Params);
  float weights[2][2][TAPS];
};

bool
accepts (const CtsStep *step)
{
  const CtsFormat *in = step->in.format;
  const CtsPass &pass = step->passes[0];
  if (step->kind == CTS_STEP_WARP || step->transposed || step->n_passes != 1 ||
      pass.kind != CTS_PASS_FULL || pass.has_border || step->ops.count ||
      step->color.premultiply || in->components[0].bits != 8 ||
      in->sub_x != 2 || in->sub_y != 2 ||
      step->out.format->components[0].bits != 8)
    return false;

  const int size[2] = { step->in.width, step->in.height };
  for (int a = 0; a < 2; a++) {
    const CtsAxis &luma = pass.sources[CTS_SOURCE_MAIN].axes[a];
    if (!cts_axis_is_copy (&luma) || luma.step < 0 ||
        fabs (luma.origin - .5) > CTS_TIE || luma.n_in != size[a] ||
        luma.n_out != size[a] || luma.interlaced || !cts_axis_clamps (&luma))
      return false;
  }
  return true;
}

cudaError_t
launch_upsample (const CtsLaunch *launch)
{
  const CtsPass &pass = launch->step->passes[0];
  Params params = { *launch->io };

  const Choices &choices = choices_in<Choices> (launch->prepared);
  memcpy (params.weights, choices.weights, sizeof params.weights);
  /* Luma gets the rest of its gain here, and would not survive pre-rounding. */
  params.io.color.preround = 0;
  for (auto &row : params.io.color.matrix)
    row[0] *= 0x1p23f;

  /* Tall strips fetch fewer rows twice; short ones fill the GPU, and let
   * the next frame start under the last of them. */
  const int columns = cts_div_up (pass.width, THREADS * WIDTH);
  const int strips = MAX (BLOCKS * launch->gpu->multiprocessors / columns, 1);
  params.height = 4 * CLAMP (cts_div_up (pass.height, 4 * strips), 2, 4);
  const dim3 grid (columns, cts_div_up (pass.height, params.height));
  for (int s = 0; s < CTS_N_SOURCES; s++)
    params.prefetch[s].init (launch, cts_source_first (s), pass.sources[s].axes,
        (int) (grid.x * grid.y));

  return launch_kernel (choices.kernel, grid, THREADS, launch, params);
}

} // namespace

bool
cts_upsample_420_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *, CtsPrepared *prepared)
{
  if (!prepared->gathers || prepared->texel_mode != CTS_TEXELS_WORDS ||
      !accepts (step))
    return false;

  Choices &choices = choices_in<Choices> (prepared);
  const CtsAxis *axes = step->passes[0].sources[CTS_SOURCE_CHROMA].axes;
  const CtsComponent *components = step->in.format->components;
  /* Quads come as subnormal numbers; these gains make codes of them. */
  find_weights (axes[0], 0x1p126f, choices.weights[0]);
  find_weights (axes[1], 0x1p23f, choices.weights[1]);

  choices.kernel = upsample_420<false, false>;
  if (step->in.cosited_x &&
      fabsf (choices.weights[0][0][3] * 0x1p-126f - 1) < 1e-6f)
    choices.kernel = cts_components_share_words (components[1], components[2])
        ? upsample_420<true, true>
        : upsample_420<true, false>;
  prepared->launch = launch_upsample;
  return true;
}
