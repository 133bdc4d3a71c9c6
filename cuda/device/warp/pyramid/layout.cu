/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which warps have a pyramid, and where its levels lie. */
#include "device/warp/pyramid/probing.cuh"
#include "device/warp/pyramid/pyramid.cuh"

namespace
{

/* The last level's longer side has at most this many samples. A cube's faces
 * keep more, so that their margins stay far from where their planes end. */
constexpr int LAST_SIDE = 16, LAST_FACE_SIDE = 64;

const CtsSource &
find_source (const CtsStep *step, int s)
{
  return step->passes[s ? step->n_passes - 1 : 0].sources[s];
}

/* Also gives the @size of its atlas. */
Pyramid
lay_out (const CtsStep *step, int s, int n_levels, int size[2])
{
  /* In texels: no line of the texture cache holds two levels. */
  constexpr int ALIGNMENT = 64;
  const bool is_cube = cts_warp_has_seams (&step->warp);
  const int columns = is_cube ? 3 : 1, rows = is_cube ? 2 : 1;
  Pyramid self = {};

  for (int k = 0; k < 2 * columns * rows; k++) {
    const CtsFace part =
        find_part (step->warp, find_source (step, s).plane, k / 2);
    /* The GPU may round either end of a face the other way. */
    self.size[k % 2] = MAX (self.size[k % 2],
        part.last[k % 2] - part.first[k % 2] + 1 + 2 * is_cube);
  }
  self.left = cts_div_up (columns * self.extent (1, 0), ALIGNMENT) * ALIGNMENT;
  int bottom = 0;
  for (int level = 2; level <= n_levels; level++) {
    self.tops[level] = bottom;
    bottom += rows * self.extent (level, 1);
  }
  size[0] = self.left + columns * self.extent (2, 0);
  size[1] = MAX (bottom, rows * self.extent (1, 1));
  return self;
}

int
count_all_levels (const CtsStep *step)
{
  int size[2];
  const Pyramid first = lay_out (step, CTS_SOURCE_MAIN, 1, size);
  const int side = MAX (first.size[0], first.size[1]) /
      (cts_warp_has_seams (&step->warp) ? LAST_FACE_SIDE : LAST_SIDE);
  return (int) g_bit_storage (side);
}

/* Whether the picture goes on to a horizon that is in the frame, or nearly. */
bool
shows_horizon (const CtsStep *step)
{
  constexpr float LEAST_DEPTH = .01f; /* of the greatest */
  const CtsWarp &warp = step->warp;
  const float *depth = warp.first.m[2], *corner = step->passes[0].grid.last;
  auto goes_on = [&] (int a) {
    return warp.address[a] != CTS_ADDRESS_AUTO &&
        warp.address[a] != CTS_ADDRESS_BORDER;
  };
  return cts_warp_is_plain (&warp) && goes_on (0) && goes_on (1) &&
      depth[2] - fabsf (depth[0]) * corner[0] - fabsf (depth[1]) * corner[1] <
      LEAST_DEPTH;
}

/* What a pyramid would do for a step. */
struct Use {
  int n_levels;
  float gain; /* in a GPU lane's instructions */
};

/* About the share of the output that is queued whatever its footprints' size:
 * that near a panorama's poles, and where faces meet. */
float
find_queued_share (const CtsStep *step)
{
  constexpr float ROWS = 60;
  const CtsCamera &camera = step->warp.camera;
  return camera.view != CTS_OUTPUT_FLAT || cts_camera_has_faces (&camera)
      ? fminf (ROWS / step->out.height, 1)
      : 0;
}

Use
find_use (const CtsStep *step)
{
  /* In a GPU lane's instructions. */
  const float queued_tap = cts_warp_has_seams (&step->warp) ? 150 : 50;
  /* A map file may differ at any sample, where cells are judged by their
   * corners. */
  if (step->kind != CTS_STEP_WARP || step->map ||
      !stretches_kernels (step->warp))
    return {};
  if (shows_horizon (step))
    return { count_all_levels (step), INFINITY };

  Use use = { 1 };
  float greatest = 0; /* it is left out, since that place may be a pole */
  probe_footprints (
      step,
      [&] (const CtsFootprint &finest, const CtsFootprint &coarsest) {
        const Probing probing (step->warp, CTS_MAX_LEVELS, finest);
        if (!probing.serves (step->warp, step->color,
                { step->warp, CTS_MAX_LEVELS, coarsest }))
          return;
        const float own = fmaxf (probing.gain_on_splatting (), 0) +
            find_queued_share (step) * queued_tap * probing.taps;
        use.gain += fminf (own, greatest);
        greatest = fmaxf (own, greatest);
        /* One more is for the places between those that are looked at. */
        use.n_levels = MAX (use.n_levels, probing.level + 1);
      },
      1);
  use.gain *= (float) step->out.width * step->out.height /
      (PROBED_PLACES * PROBED_PLACES);
  /* A homography may shrink any number of times more at its far end. */
  const int all = count_all_levels (step);
  use.n_levels =
      cts_warp_is_plain (&step->warp) ? all : MIN (use.n_levels, all);
  return use;
}

/* Prepares the kernel that makes the rest, if there is a use and room for a
 * pyramid. */
bool
prepare_with (CtsPrepareFunc *prepare, const CtsKernel *kernel,
    const CtsStep *step, const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  /* Halves hold every code of these exactly. */
  const bool takes_halves =
      step->in.format->components[0].bits <= 10 && !step->color.has_alpha;
  const int n_levels = find_use (step).n_levels;
  CtsAtlasShape shapes[CTS_N_SOURCES] = {};
  gsize bytes = 0;

  for (int s = 0; s < CTS_N_SOURCES && n_levels; s++) {
    const int count = find_source (step, s).count;
    if (!count)
      continue;
    shapes[s] = { count + (count == 3), takes_halves ? 16 : 32 };
    lay_out (step, s, n_levels, shapes[s].size);
    bytes += cts_atlas_count_row_bytes (&shapes[s]) * shapes[s].size[1];
  }
  if (!n_levels || bytes > step->spare_bytes)
    return false;
  prepared->tables.n_levels = n_levels;
  if (!prepare (kernel, step, gpu, prepared)) {
    prepared->tables.n_levels = 0;
    return false;
  }
  memcpy (prepared->atlases, shapes, sizeof shapes);
  return true;
}

} // namespace

PyramidParams
PyramidParams::of (const CtsLaunch *launch)
{
  PyramidParams params = { GuardedParams::of (launch) };
  int size[2];
  for (int s = 0; s < CTS_N_SOURCES; s++)
    if (find_source (launch->step, s).count) {
      params.pyramids[s] = lay_out (launch->step, s, params.n_levels, size);
      params.pyramids[s].texture = launch->atlases[s].texture;
    }
  return params;
}

bool
cts_pyramid_splat_prepare (const CtsKernel *kernel, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  return prepare_with (cts_warp_splat_prepare, kernel, step, gpu, prepared);
}

bool
cts_pyramid_filter_prepare (const CtsKernel *kernel, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  return prepare_with (cts_warp_filter_prepare, kernel, step, gpu, prepared);
}

bool
cts_pyramid_suits (
    const CtsKernel *, const CtsStep *step, const CtsCapabilities *)
{
  /* In a GPU lane's instructions: a sample of the input, and the launches. */
  constexpr float SAMPLE = 100, LAUNCHES = 3e8;
  const int *size = step->passes[0].sources[CTS_SOURCE_MAIN].plane.size;
  return find_use (step).gain > SAMPLE * size[0] * size[1] + LAUNCHES;
}

bool
cts_pyramid_splat_suits (
    const CtsKernel *kernel, const CtsStep *step, const CtsCapabilities *gpu)
{
  return cts_pyramid_suits (kernel, step, gpu) &&
      cts_warp_splat_suits (kernel, step, gpu);
}
