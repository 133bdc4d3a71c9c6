/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/geometry/projection-setup.h"

#include "plan/error.h"
#include "plan/geometry/lens.h"

#define DEGREE (CTS_PI / 180)

/* The first setting that aims or shapes a view, or NULL. */
static const char *
find_steering (const CtsSettings *s)
{
  const struct {
    const char *name;
    double value;
  } all[] = { { "output-projection", s->output_projection }, { "fov", s->fov },
    { "yaw", s->yaw }, { "pitch", s->pitch }, { "roll", s->roll },
    { "input-yaw", s->input_yaw }, { "input-pitch", s->input_pitch },
    { "input-roll", s->input_roll }, { "input-fov", s->input_fov } };
  for (guint i = 0; i < G_N_ELEMENTS (all); i++)
    if (all[i].value != 0)
      return all[i].name;
  return NULL;
}

static gboolean
check_sources (const CtsSettings *settings, GError **error)
{
  const char *set[3];
  int n = 0;
  if (settings->lens.model != CTS_LENS_NONE)
    set[n++] = "lens-file";
  if (settings->map)
    set[n++] = "map-file";
  if (settings->input_projection != CTS_INPUT_FLAT)
    set[n++] = "input-projection";
  if (n == 1 && settings->map && find_steering (settings))
    set[n++] = find_steering (settings);
  if (n == 1 && settings->lens.model != CTS_LENS_NONE &&
      settings->input_fov != 0)
    set[n++] = "input-fov";
  return n < 2 ||
      cts_refuse (error, "%s and %s cannot both be set", set[0], set[1]);
}

gboolean
cts_projection_get_shape (const CtsSettings *settings, const CtsLayout *in,
    const CtsPicture *picture, CtsShape *shape, GError **error)
{
  if (!check_sources (settings, error))
    return FALSE;
  *shape = (CtsShape){ picture->size[0], picture->size[1], in->par_n, in->par_d,
    FALSE };

  if (settings->output_projection != CTS_OUTPUT_FLAT) {
    *shape = (CtsShape){ shape->width, shape->width / 2, 1, 1, TRUE };
  } else if (settings->input_projection != CTS_INPUT_FLAT) {
    *shape = (CtsShape){ 1920, 1080, 1, 1, TRUE };
  } else if (settings->map) {
    shape->width = settings->map->width;
    shape->height = settings->map->height;
  } else if (settings->lens.model != CTS_LENS_NONE) {
    shape->width = picture->window.width;
    shape->height = picture->window.height;
  }
  return TRUE;
}

/* Takes rays of something pointed that way to the world's, as v360 does. */
static CtsMatrix
attitude (double yaw, double pitch, double roll)
{
  return cts_matrix_multiply (cts_matrix_turn (1, fmod (yaw, 360) * DEGREE),
      cts_matrix_multiply (cts_matrix_turn (0, fmod (pitch, 360) * DEGREE),
          cts_matrix_turn (2, fmod (roll, 360) * DEGREE)));
}

/* The camera of an input-projection. Positions count from the centre. */
static gboolean
init_projection (CtsCamera *camera, const CtsSettings *settings,
    const CtsPicture *picture, GError **error)
{
  static const double defaults[] = { [CTS_INPUT_FLAT] = 90,
    [CTS_INPUT_EQUIRECT] = 360,
    [CTS_INPUT_FISHEYE] = 180,
    [CTS_INPUT_DUAL_FISHEYE] = 180 };
  const CtsInputProjection projection = settings->input_projection;
  const double degrees =
      settings->input_fov ? settings->input_fov : defaults[projection];
  const double half = degrees * DEGREE / 2, par = picture->par;
  const double width = picture->size[0], height = picture->size[1];
  double scale_x, scale_y;

  if (projection == CTS_INPUT_FLAT) {
    if (degrees >= 180)
      return cts_refuse (error,
          "input-fov is %g, and must be under 180 for a flat input", degrees);
    camera->sensor = CTS_SENSOR_PINHOLE;
    camera->limit = 1e4f;
    scale_x = width / 2 / tan (half);
    scale_y = scale_x * par;
  } else if (projection == CTS_INPUT_EQUIRECT) {
    /* A whole turn reaches from pole to pole, whatever the frame's shape. */
    camera->sensor = CTS_SENSOR_EQUIRECT;
    scale_x = width / 2 / half;
    scale_y =
        degrees == 360 ? height / CTS_PI : MAX (scale_x * par, height / CTS_PI);
  } else {
    const gboolean dual = projection == CTS_INPUT_DUAL_FISHEYE;
    camera->sensor = dual ? CTS_SENSOR_DUAL_FISHEYE : CTS_SENSOR_FISHEYE;
    camera->limit = (float) half;
    scale_y = MIN (width * par / (dual ? 2 : 1), height) / 2 / half;
    scale_x = scale_y / par;
    camera->lens_offset = (float) (width / 4 / scale_x);
  }
  camera->to_picture = cts_homography_of (cts_matrix_stretch (scale_x, scale_y,
      picture->start[0] + (width - picture->lo[0] - picture->hi[0]) / 2,
      picture->start[1] + (height - picture->lo[1] - picture->hi[1]) / 2));
  return TRUE;
}

/* From the unit square to the positions that cts_camera_ray() takes. @aspect
 * is the view's height over its width, as seen. */
static gboolean
spread_view (CtsMatrix *from_square, CtsOutputProjection view, double degrees,
    double aspect, GError **error)
{
  const double half = degrees * DEGREE / 2;
  double x = half / CTS_PI, y = x * aspect;
  if (view == CTS_OUTPUT_FLAT || view == CTS_OUTPUT_STEREOGRAPHIC) {
    const int limit = view == CTS_OUTPUT_FLAT ? 180 : 360;
    if (degrees >= limit)
      return cts_refuse (error, "fov is %g, and must be under %d for a %s view",
          degrees, limit, view == CTS_OUTPUT_FLAT ? "flat" : "stereographic");
    x = tan (view == CTS_OUTPUT_FLAT ? half : half / 2);
    y = x * aspect;
  } else if (view == CTS_OUTPUT_CYLINDRICAL) {
    y = half * aspect;
  }
  *from_square = cts_matrix_stretch (2 * x, 2 * y, -x, -y);
  return TRUE;
}

static void
init_table (CtsCamera *camera, CtsMatrix *from_square, const CtsRemapTable *map,
    const CtsPicture *picture)
{
  camera->sensor = CTS_SENSOR_TABLE;
  camera->table = map->positions;
  camera->table_size[0] = map->width;
  camera->table_size[1] = map->height;
  camera->to_picture = cts_homography_of (cts_matrix_stretch (1, 1,
      picture->window.x + .5 - (picture->lo[0] + picture->hi[0]) / 2,
      picture->window.y + .5 - (picture->lo[1] + picture->hi[1]) / 2));
  *from_square = cts_matrix_stretch (map->width, map->height, -.5, -.5);
}

gboolean
cts_projection_init (CtsCamera *camera, CtsMatrix *from_square,
    const CtsSettings *settings, const CtsPicture *picture,
    const CtsShape *shape, GError **error)
{
  static const double default_fovs[] = { [CTS_OUTPUT_FLAT] = 90,
    [CTS_OUTPUT_EQUIRECT] = 360,
    [CTS_OUTPUT_CYLINDRICAL] = 360,
    [CTS_OUTPUT_STEREOGRAPHIC] = 180 };
  const gboolean has_lens = settings->lens.model != CTS_LENS_NONE;
  const CtsOutputProjection view = settings->output_projection;
  *camera = (CtsCamera){ .view = view };
  if (settings->map) {
    init_table (camera, from_square, settings->map, picture);
    return TRUE;
  }
  if (!has_lens && settings->input_projection == CTS_INPUT_FLAT &&
      !find_steering (settings)) {
    *from_square = cts_matrix_stretch (
        shape->width, shape->height, picture->start[0], picture->start[1]);
    return TRUE;
  }

  CtsMatrix lens_matrix = CTS_MATRIX_IDENTITY, rectify = CTS_MATRIX_IDENTITY;
  if (has_lens ? !cts_lens_init (
                     camera, &lens_matrix, &rectify, settings, picture, error)
               : !init_projection (camera, settings, picture, error))
    return FALSE;
  camera->turn = cts_homography_of (
      cts_matrix_multiply (cts_matrix_invert (cts_matrix_multiply (
                               attitude (settings->input_yaw,
                                   settings->input_pitch, settings->input_roll),
                               rectify)),
          attitude (settings->yaw, settings->pitch, settings->roll)));

  double degrees = settings->fov ? settings->fov : default_fovs[view];
  if (has_lens && !settings->fov) {
    const CtsMatrix to_rays = cts_matrix_invert (lens_matrix);
    if (view == CTS_OUTPUT_FLAT) {
      *from_square = cts_matrix_multiply (
          to_rays, cts_matrix_stretch (shape->width, shape->height, 0, 0));
      return TRUE;
    }
    degrees =
        2 * atan (picture->window.width / 2. * fabs (to_rays.m[0][0])) / DEGREE;
  }
  return spread_view (from_square, view, degrees,
      shape->height * shape->par_d / (shape->width * shape->par_n), error);
}
