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
init_plane (CtsSourceGrid *plane, const CtsStep *step, int c)
{
  for (int a = 0; a < 2; a++) {
    const CtsSiting from = cts_siting_of (&step->in, c, a);
    const double lo = step->geometry.picture_lo[a];
    const double hi = step->geometry.picture_hi[a];
    if (step->geometry.is_reduced) {
      plane->size[a] = a ? step->in.height : step->in.width;
      plane->scale[a] =
          (float) ((plane->size[a] - 2 * step->geometry.margin[a]) / (hi - lo));
      plane->offset[a] = .5f * (float) plane->size[a];
      continue;
    }
    plane->lo[a] = (int) floor (lo / from.sub + CTS_TIE);
    plane->size[a] =
        MAX ((int) ceil (hi / from.sub - CTS_TIE) - plane->lo[a], 1);
    plane->scale[a] = 1.f / (float) from.sub;
    plane->offset[a] =
        (float) (((lo + hi) / 2 - from.offset) / from.sub - plane->lo[a]);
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

void
cts_warp_init (CtsStep *step, const CtsSettings *settings)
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
    .cubic = cts_cubic_of (step->filter),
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
    /* Two fisheyes leave no direction unseen, and touch the picture's edge. */
    if (geometry->camera.sensor == CTS_SENSOR_DUAL_FISHEYE)
      warp->address[a] = CTS_ADDRESS_CLAMP;
    if (geometry->wraps)
      warp->address[a] = a ? CTS_ADDRESS_MIRROR : CTS_ADDRESS_WRAP;
  }

  for (int p = 0; p < step->n_passes; p++) {
    CtsPass *pass = &step->passes[p];
    pass->has_border = true;
    init_grid (&pass->grid, &step->out, p);
    for (int s = 0; s < CTS_N_SOURCES; s++)
      init_plane (&pass->sources[s].plane, step, cts_source_first (s));
  }
}

float
cts_warp_least_reduction (const CtsStep *step, float enough)
{
  enum {
    PLACES = 9
  }; /* along each axis */
  const CtsGrid *grid = &step->passes[0].grid;
  const float here[2] = { 0 };
  float least = step->map ? 0 : CTS_FAR;

  for (int i = 0; i < PLACES * PLACES && least >= enough; i++) {
    const int column = i % PLACES, row = i / PLACES;
    const CtsPosition pos = cts_warp_project (&step->warp, false, false,
        grid->last[0] * (2.f * (float) column / (PLACES - 1) - 1),
        grid->last[1] * (2.f * (float) row / (PLACES - 1) - 1), here);
    const float own = pos.exists ? cts_jacobian_least (pos.jacobian) : 0;
    least = own >= 0 ? MIN (least, own) : 0;
  }
  return least >= enough ? least : 0;
}
