/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/geometry/warp-setup.h"

#include "plan/filter/footprint.h"

/* Scaled so that the depth stays within 1 up to @half_x, @half_y from 0. */
static CtsHomography
to_floats (CtsMatrix map, double half_x, double half_y)
{
  const double *depth = map.m[2];
  double unit =
      fabs (depth[0]) * half_x + fabs (depth[1]) * half_y + fabs (depth[2]);
  return cts_homography_of (cts_matrix_scaled (map, 1 / unit));
}

static void
init_repeats (CtsSourceGrid *plane, const CtsWarp *warp, int a)
{
  const CtsAddress address = warp->address[a];
  const float period = (float) (cts_source_period (plane, a) *
      (address == CTS_ADDRESS_WRAP ? 1 : 2));

  plane->period[a] = cts_address_repeats (address) ? period : 0;
  plane->frequency[a] = 1 / period;
  plane->middle[a] = (float) plane->margin[a] + period / 2;
  plane->mirror[a] = cts_warp_reflects (warp, a) ? plane->middle[a] : 1e30f;
  plane->corners[a][0] = 1;
  plane->corners[a][1] = (float) (plane->size[a] - 1);
}

static void
init_plane (CtsSourceGrid *plane, const CtsStep *step, int c)
{
  const CtsGeometry *geometry = &step->geometry;
  const CtsReduction *copy = &geometry->reduction;
  for (int a = 0; a < 2; a++) {
    const CtsSiting from = cts_siting_of (
        geometry->is_reduced ? &copy->original : &step->in, c, a);
    const double lo = geometry->picture_lo[a], hi = geometry->picture_hi[a];
    const int first = (int) floor (lo / from.sub + CTS_TIE);
    const int size = MAX ((int) ceil (hi / from.sub - CTS_TIE) - first, 1);
    const double centre = ((lo + hi) / 2 - from.offset) / from.sub - first;
    const int sub = cts_format_sub (step->in.format, c, a);
    const int inner = geometry->is_reduced ? copy->size[a] / sub : size;
    const int margin = geometry->is_reduced ? copy->margin[a] / sub : 0;

    plane->lo[a] = geometry->is_reduced ? 0 : first;
    plane->size[a] = inner + 2 * margin;
    plane->margin[a] = cts_address_repeats (step->warp.address[a]) ? margin : 0;
    plane->scale[a] = (float) ((double) inner / size / from.sub);
    plane->offset[a] = (float) (margin + centre * inner / size);
    init_repeats (plane, &step->warp, a);
  }
}

static void
init_grid (CtsGrid *grid, const CtsLayout *out, int c)
{
  for (int a = 0; a < 2; a++) {
    const CtsSiting to = cts_siting_of (out, c, a);
    const double half = (a ? out->height : out->width) / 2.;
    grid->step[a] = (float) to.sub;
    grid->origin[a] = (float) (to.offset + .5 * to.sub - half);
    grid->last[a] = (float) (half - .5);
  }
}

static CtsCubic
find_cubic (CtsFilter filter)
{
  CtsCubic cubic = cts_cubic_of (filter);
  const float *inner = cubic.inner, *outer = cubic.outer;
  const float square = inner[2] + 3 * inner[3] - outer[0] - 3 * outer[1];
  const float cube = -inner[3] - outer[1];
  const float terms[] = { 4 * outer[0], 8 * outer[1],
    inner[0] - 4 * outer[0] - 8 * outer[1] - square - cube, square, cube };
  for (gsize i = 0; i < G_N_ELEMENTS (terms); i++)
    cubic.pair_terms[i] = 0x10001 * cts_float_to_half (terms[i]);
  const float slopes[] = { -terms[0], -1.5f * terms[1], -2 * square,
    -3 * cube };
  for (gsize i = 0; i < G_N_ELEMENTS (slopes); i++)
    cubic.slope_terms[i] = 0x10001 * cts_float_to_half (slopes[i]);
  return cubic;
}

static void
init_map (CtsStep *step, const CtsSettings *settings)
{
  const CtsGeometry *geometry = &step->geometry;
  const double *lo = geometry->picture_lo, *hi = geometry->picture_hi;
  const double half_x = step->out.width / 2., half_y = step->out.height / 2.;
  const CtsMatrix from_centre = cts_matrix_stretch (1, 1, half_x, half_y);
  CtsMatrix map = cts_matrix_multiply (geometry->to_input, from_centre);
  if (geometry->camera.sensor == CTS_SENSOR_NONE)
    map = cts_matrix_multiply (
        cts_matrix_stretch (1, 1, -(lo[0] + hi[0]) / 2, -(lo[1] + hi[1]) / 2),
        map);

  CtsWarp *warp = &step->warp;
  *warp = (CtsWarp){
    .first = to_floats (map, half_x, half_y),
    .masked = geometry->masked,
    .camera = geometry->camera,
    .sphere = geometry->wraps,
    .filter = step->filter,
    .radius = cts_filter_radius (step->filter),
    .cubic = find_cubic (step->filter),
    .antialias = settings->antialias,
    .max_anisotropy = settings->max_anisotropy,
  };
  warp->camera.is_hard = warp->filter == CTS_FILTER_POINT;
  if (geometry->masked) {
    CtsMatrix to_mask = cts_matrix_multiply (cts_matrix_stretch (2, 2, -1, -1),
        cts_matrix_multiply (geometry->to_mask, from_centre));
    warp->first = to_floats (to_mask, half_x, half_y);
    warp->second = to_floats (
        cts_matrix_multiply (map, cts_matrix_invert (to_mask)), 1, 1);
  }
  for (int a = 0; a < 2; a++) {
    warp->half_size[a] = (float) ((hi[a] - lo[a]) / 2);
    warp->address[a] = warp->mask_address[a] = geometry->address[a];
    if (cts_camera_has_faces (&geometry->camera))
      warp->address[a] = CTS_ADDRESS_CLAMP;
    if (geometry->wraps)
      warp->address[a] = a ? CTS_ADDRESS_MIRROR : CTS_ADDRESS_WRAP;
  }
}

void
cts_warp_init (CtsStep *step, const CtsSettings *settings)
{
  if (step->kind == CTS_STEP_WARP || step->texture_memory == CTS_TEXTURE_MIPMAP)
    init_map (step, settings);
  for (int p = 0; p < step->n_passes; p++) {
    CtsPass *pass = &step->passes[p];
    pass->has_border = true;
    init_grid (&pass->grid, &step->out, p);
    for (int s = 0; s < CTS_N_SOURCES; s++)
      init_plane (&pass->sources[s].plane, step, cts_source_first (s));
  }
}
