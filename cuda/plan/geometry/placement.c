/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each step is built backwards, from the output towards the input. */
#include "plan/geometry/placement.h"

#include "plan/error.h"
#include "plan/format.h"

/* The picture may not be thinner than this, in pixels. */
#define MIN_PICTURE 1e-3

/* The quarter turns and flips, as maps of the unit square from the turned
 * picture back to the input. */
static const CtsMatrix unturns[] = {
  [CTS_DIRECTION_IDENTITY] = { { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } },
  [CTS_DIRECTION_90R] = { { { 0, 1, 0 }, { -1, 0, 1 }, { 0, 0, 1 } } },
  [CTS_DIRECTION_180] = { { { -1, 0, 1 }, { 0, -1, 1 }, { 0, 0, 1 } } },
  [CTS_DIRECTION_90L] = { { { 0, -1, 1 }, { 1, 0, 0 }, { 0, 0, 1 } } },
  [CTS_DIRECTION_HORIZ] = { { { -1, 0, 1 }, { 0, 1, 0 }, { 0, 0, 1 } } },
  [CTS_DIRECTION_VERT] = { { { 1, 0, 0 }, { 0, -1, 1 }, { 0, 0, 1 } } },
  [CTS_DIRECTION_UL_LR] = { { { 0, 1, 0 }, { 1, 0, 0 }, { 0, 0, 1 } } },
  [CTS_DIRECTION_UR_LL] = { { { 0, -1, 1 }, { -1, 0, 1 }, { 0, 0, 1 } } },
};

static gboolean
find_picture (CtsPicture *picture, const CtsSettings *settings,
    const CtsLayout *in, GError **error)
{
  CtsRect window = settings->crop_meta;
  if (!window.x && !window.y && !window.width && !window.height)
    window = (CtsRect){ 0, 0, in->width, in->height };
  if (window.x < 0 || window.y < 0 || window.width < 1 || window.height < 1 ||
      window.width > in->width - window.x ||
      window.height > in->height - window.y) {
    g_set_error (error, CTS_ERROR, CTS_ERROR_LAYOUT,
        "The crop meta of %dx%d at %d,%d is not inside the frame of %dx%d",
        window.width, window.height, window.x, window.y, in->width, in->height);
    return FALSE;
  }

  picture->window = window;
  picture->par = (double) in->par_n / in->par_d;
  const double crops[2][2] = { { settings->crop_left, settings->crop_right },
    { settings->crop_top, settings->crop_bottom } };
  for (int a = 0; a < 2; a++) {
    int start = a ? window.y : window.x,
        size = a ? window.height : window.width;
    double unit = settings->normalized_coords ? size : 1;
    picture->lo[a] = start + crops[a][0] * unit;
    picture->hi[a] = start + size - crops[a][1] * unit;
    picture->start[a] = picture->lo[a];
    picture->size[a] = picture->hi[a] - picture->lo[a];
    if (!(picture->size[a] >= MIN_PICTURE))
      return cts_refuse (error, "%s=%g and %s=%g leave nothing of %d pixels%s",
          a ? "crop-top" : "crop-left", crops[a][0],
          a ? "crop-bottom" : "crop-right", crops[a][1], size,
          settings->normalized_coords ? ", with normalized-coords=true" : "");
  }
  return TRUE;
}

/* FALSE if @region shows nothing of the picture, or is so large that the whole
 * frame would be a speck in @out. */
static gboolean
cut_region (CtsPicture *picture, const CtsRegion *region, const CtsLayout *in,
    const CtsLayout *out)
{
  const double start[2] = { region->x, region->y },
               size[2] = { region->width, region->height };
  const int frame[2] = { in->width, in->height };
  for (int a = 0; a < 2; a++) {
    picture->start[a] = start[a];
    picture->size[a] = size[a];
    picture->lo[a] = MAX (picture->lo[a], start[a]);
    picture->hi[a] = MIN (picture->hi[a], start[a] + size[a]);
    if (!(picture->hi[a] - picture->lo[a] >= MIN_PICTURE &&
            size[a] < (double) CTS_MAX_PICTURES_A_PIXEL * frame[a] *
                    MIN (out->width, out->height)))
      return FALSE;
  }
  return TRUE;
}

/* Makes the output look past the picture's corner. */
static void
show_nothing (CtsGeometry *geometry)
{
  for (int a = 0; a < 2; a++) {
    geometry->picture_lo[a] = geometry->cropped_lo[a];
    geometry->picture_hi[a] = geometry->cropped_hi[a];
  }
  geometry->to_input = cts_matrix_stretch (1, 1,
      ceil (geometry->picture_hi[0]) + 8, ceil (geometry->picture_hi[1]) + 8);
  geometry->is_empty = true;
}

gboolean
cts_direction_swaps_axes (CtsDirection direction)
{
  return unturns[direction].m[0][0] == 0;
}

static CtsShape
turned (CtsShape shape, const CtsSettings *settings)
{
  if (!cts_direction_swaps_axes (settings->direction))
    return shape;
  return (CtsShape){ shape.height, shape.width, shape.par_d, shape.par_n,
    shape.projected };
}

gboolean
cts_settings_get_shape (const CtsSettings *settings, const CtsLayout *in,
    CtsShape *shape, GError **error)
{
  CtsPicture picture = { 0 };
  if (!cts_settings_check (settings, error) ||
      !find_picture (&picture, settings, in, error) ||
      !cts_projection_get_shape (settings, in, &picture, shape, error))
    return FALSE;
  *shape = turned (*shape, settings);
  return TRUE;
}

/* Placement: from the output to the unit square of the turned picture. */

/* Rounds a fitted picture's side to whole chroma samples, so that no sample
 * straddles a bar. Within one of them of the frame, it fills the frame. */
static double
round_side (double side, int frame, int step)
{
  side = MAX (floor (side / step + .5 + CTS_TIE), 1) * step;
  return fabs (side - frame) <= step ? frame : side;
}

static CtsMatrix
unplace_by_fit (
    const CtsSettings *settings, const CtsShape *shape, const CtsLayout *out)
{
  const double align[2] = { settings->align_x, settings->align_y };
  const int frame[2] = { out->width, out->height };
  CtsMatrix map = CTS_MATRIX_IDENTITY;

  /* How much wider the picture's shape is than the frame's. */
  double excess = (shape->width * shape->par_n * out->height * out->par_d) /
      (shape->height * shape->par_d * out->width * out->par_n);
  int free_axis = (excess > 1) == (settings->fit == CTS_FIT_CONTAIN);

  for (int a = 0; a < 2; a++) {
    int step = cts_format_sub (out->format, 1, a);
    double side = frame[a];
    if (settings->fit != CTS_FIT_STRETCH && !shape->projected && a == free_axis)
      side = round_side (a ? side / excess : side * excess, frame[a], step);
    double start = floor (align[a] * (frame[a] - side) / step + CTS_TIE) * step;
    map.m[a][a] = 1 / side;
    map.m[a][2] = -start / side;
  }
  return map;
}

static CtsMatrix
unplace_by_matrix (
    const CtsSettings *settings, const CtsShape *shape, const CtsLayout *out)
{
  CtsMatrix map = cts_matrix_from_numbers (&settings->matrix);
  if (!settings->matrix_inverse)
    map = cts_matrix_invert (map);
  if (settings->normalized_coords)
    return cts_matrix_multiply (
        map, cts_matrix_stretch (1. / out->width, 1. / out->height, 0, 0));

  /* OpenCV's pixel centres are whole numbers. */
  map = cts_matrix_multiply (map, cts_matrix_stretch (1, 1, -.5, -.5));
  return cts_matrix_multiply (
      cts_matrix_stretch (1 / shape->width, 1 / shape->height,
          .5 / shape->width, .5 / shape->height),
      map);
}

/* From the unit square to @corners, as fractions of their frame. */
static CtsMatrix
read_corners (const CtsNumbers *corners, const CtsSettings *settings,
    double width, double height)
{
  if (!corners->count)
    return CTS_MATRIX_IDENTITY;
  CtsMatrix map = cts_matrix_from_corners (corners->values);
  return settings->normalized_coords
      ? map
      : cts_matrix_multiply (
            cts_matrix_stretch (1 / width, 1 / height, 0, 0), map);
}

/* Zoom, rotation and pan, undone about the output's centre. */
static CtsMatrix
unmove (const CtsSettings *settings, const CtsLayout *out)
{
  double degrees = fmod (settings->rotation, 360);
  double c = cos (degrees * CTS_PI / 180), s = sin (degrees * CTS_PI / 180);
  if (fmod (degrees, 90) == 0) {
    c = round (c);
    s = round (s);
  }
  /* The turn is made in square pixels. */
  const double par = (double) out->par_n / out->par_d, zoom = settings->zoom;
  const double cx = out->width / 2., cy = out->height / 2.;
  const CtsMatrix turn = { { { c / zoom, s / (zoom * par), cx },
      { -s * par / zoom, c / zoom, cy }, { 0, 0, 1 } } };
  const gboolean fractions = settings->normalized_coords;
  return cts_matrix_multiply (turn,
      cts_matrix_stretch (1, 1,
          -cx - settings->pan_x * (fractions ? out->width : 1),
          -cy - settings->pan_y * (fractions ? out->height : 1)));
}

/* Corner @i, from 0 to 3, of the output. */
static void
get_corner (const CtsLayout *out, int i, double corner[2])
{
  corner[0] = i & 1 ? out->width : 0;
  corner[1] = i & 2 ? out->height : 0;
}

/* A matrix and its negation are one map. If its horizon crosses the output,
 * the side to draw is the one that is not mirrored. */
static CtsMatrix
face_forward (CtsMatrix map, const CtsLayout *out)
{
  double lo = G_MAXDOUBLE, hi = -G_MAXDOUBLE, corner[2];
  for (int i = 0; i < 4; i++) {
    get_corner (out, i, corner);
    lo = MIN (lo, cts_matrix_depth (&map, corner));
    hi = MAX (hi, cts_matrix_depth (&map, corner));
  }
  double side = lo < 0 && hi > 0 ? cts_matrix_determinant (map) : lo + hi;
  return side < 0 ? cts_matrix_scaled (map, -1) : map;
}

static gboolean
leaves_unit_square (const CtsMatrix *map, const CtsLayout *out)
{
  for (int i = 0; i < 4; i++) {
    double p[2];
    get_corner (out, i, p);
    if (!cts_matrix_project (map, p, p) ||
        MAX (fabs (p[0] - .5), fabs (p[1] - .5)) > .5 + 1e-9)
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_finite (const CtsMatrix *map)
{
  for (int i = 0; i < 9; i++)
    if (!(fabs (map->m[i / 3][i % 3]) < 1e100))
      return FALSE;
  return TRUE;
}

gboolean
cts_geometry_init (CtsGeometry *geometry, const CtsSettings *settings,
    const CtsLayout *in, const CtsLayout *out, GError **error)
{
  const CtsNumbers *src = &settings->src_corners,
                   *dest = &settings->dest_corners;
  if (settings->matrix.count && (src->count || dest->count))
    return cts_refuse (error, "matrix and %s cannot both be set",
        src->count ? "src-corners" : "dest-corners");
  CtsPicture picture = { 0 };
  CtsShape view;
  CtsMatrix from_square;
  if (!find_picture (&picture, settings, in, error))
    return FALSE;
  *geometry = (CtsGeometry){ .cropped_lo = { picture.lo[0], picture.lo[1] },
    .cropped_hi = { picture.hi[0], picture.hi[1] },
    .is_region = settings->has_region };
  if (settings->has_region &&
      !cut_region (&picture, &settings->region, in, out)) {
    show_nothing (geometry);
    return TRUE;
  }
  if (!cts_projection_get_shape (settings, in, &picture, &view, error))
    return FALSE;
  if (view.projected)
    view = turned (
        (CtsShape){ out->width, out->height, out->par_n, out->par_d, TRUE },
        settings);
  if (!cts_projection_init (
          &geometry->camera, &from_square, settings, &picture, &view, error))
    return FALSE;

  geometry->wraps = settings->input_projection == CTS_INPUT_EQUIRECT &&
      (settings->input_fov == 0 || settings->input_fov == 360);
  for (int a = 0; a < 2; a++) {
    geometry->picture_lo[a] = picture.lo[a];
    geometry->picture_hi[a] = picture.hi[a];
    geometry->wraps &=
        picture.size[a] < picture.hi[a] - picture.lo[a] + CTS_TIE;
  }
  geometry->address[0] = settings->address;
  geometry->address[1] = settings->address_y == CTS_ADDRESS_SAME
      ? settings->address
      : settings->address_y;

  const CtsShape shape = turned (view, settings);
  const CtsMatrix unturn = unturns[settings->direction];
  CtsMatrix map = unmove (settings, out);
  if (settings->matrix.count) {
    map = cts_matrix_multiply (unplace_by_matrix (settings, &shape, out), map);
    map = face_forward (map, out);
  } else if (src->count || dest->count) {
    CtsMatrix place =
        cts_matrix_multiply (cts_matrix_stretch (out->width, out->height, 0, 0),
            read_corners (dest, settings, out->width, out->height));
    map = cts_matrix_multiply (cts_matrix_invert (place), map);
    geometry->masked = src->count && leaves_unit_square (&map, out);
    geometry->to_mask = cts_matrix_multiply (unturn, map);
    map = cts_matrix_multiply (
        read_corners (src, settings, shape.width, shape.height), map);
  } else {
    map = cts_matrix_multiply (unplace_by_fit (settings, &shape, out), map);
  }

  map = cts_matrix_multiply (unturn, map);
  if (geometry->camera.sensor != CTS_SENSOR_NONE && !geometry->masked) {
    geometry->masked = leaves_unit_square (&map, out);
    geometry->to_mask = map;
  }
  geometry->to_input = cts_matrix_multiply (from_square, map);
  const CtsMatrix to_output = cts_matrix_invert (geometry->to_input);
  if (!is_finite (&geometry->to_input) || !is_finite (&to_output))
    return cts_refuse (error, "%s gives a map too extreme to compute",
        settings->matrix.count ? "matrix"
                               : "src-corners, dest-corners or lens-file");
  return TRUE;
}
