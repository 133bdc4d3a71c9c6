/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/geometry/cameras/projection-setup.h"

#include "plan/error.h"
#include "plan/geometry/cameras/sensor-setup.h"

#define DEGREE (CTS_PI / 180)

/* Each of these takes an angle from the view's centre to its position, as
 * cts_camera_ray() counts them. */
static double
in_half_turns (double angle)
{
  return angle / CTS_PI;
}

static double
half_tangent (double angle)
{
  return tan (angle / 2);
}

typedef struct {
  const char *name;
  double default_fov, fov_limit; /* 0 if it has no limit */
  double (*across) (double angle);
  double (*down) (double latitude); /* only for a panorama */
  double unit_down; /* the y that is as long as 1 of x, at the centre */
  /* The default size, over the picture's width; if 0, a square of its height.
   */
  double height;
} View;

/* clang-format off */
static const View views[] = {
  [CTS_OUTPUT_FLAT] = { "flat", 90, 180, tan, NULL, 1, .5625 },
  [CTS_OUTPUT_EQUIRECT] = { "equirect", 360, 0, in_half_turns, in_half_turns, 1, .5 },
  [CTS_OUTPUT_CYLINDRICAL] = { "cylindrical", 360, 0, in_half_turns, tan, CTS_PI, .5 },
  [CTS_OUTPUT_STEREOGRAPHIC] = { "stereographic", 180, 360, half_tangent, NULL, 1, .5 },
  [CTS_OUTPUT_FISHEYE] = { "fisheye", 180, 0, in_half_turns, NULL, 1, 0 },
};
/* clang-format on */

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
  if (n >= 2)
    return cts_refuse (error, "%s and %s cannot both be set", set[0], set[1]);

  const int given = settings->input_circle.count / 3;
  const int wanted = cts_sensor_count_circles (settings->input_projection);
  return given == 0 || given == wanted ||
      cts_refuse (error,
          "input-circle has %d circle%s, and this input-projection has %d",
          given, given == 1 ? "" : "s", wanted);
}

static gboolean
has_latitudes (const CtsSettings *settings)
{
  return settings->top_angle != 0 || settings->bottom_angle != 0;
}

static gboolean
check_latitudes (const CtsSettings *settings, GError **error)
{
  const View *view = &views[settings->output_projection];
  const double top = settings->top_angle, bottom = settings->bottom_angle;

  if (!has_latitudes (settings))
    return TRUE;
  if (!view->down)
    return cts_refuse (error,
        "top-angle and bottom-angle need an output-projection of cylindrical "
        "or equirect");
  if (top - bottom < 1e-3)
    return cts_refuse (error,
        "top-angle is %g, and must be above bottom-angle, which is %g", top,
        bottom);
  return view->down != tan || MAX (top, -bottom) < 90 ||
      cts_refuse (error,
          "top-angle and bottom-angle must be short of the poles for a "
          "cylindrical view");
}

/* The positions of the top and bottom edges of a view @degrees wide, where
 * square pixels would make it @aspect times as high. */
static void
find_rows (
    const CtsSettings *settings, double degrees, double aspect, double y[2])
{
  const View *view = &views[settings->output_projection];

  y[1] = view->across (degrees * DEGREE / 2) * view->unit_down * aspect;
  y[0] = -y[1];
  if (has_latitudes (settings)) {
    y[0] = -view->down (settings->top_angle * DEGREE);
    y[1] = -view->down (settings->bottom_angle * DEGREE);
  }
}

/* Between two latitudes, pixels on the horizon are square. */
static CtsShape
find_view_shape (const CtsSettings *settings, const CtsPicture *picture)
{
  const View *view = &views[settings->output_projection];
  const double width = picture->size[0], height = picture->size[1];
  const double degrees = settings->fov ? settings->fov : view->default_fov;
  double y[2];

  if (view->height == 0)
    return (CtsShape){ height, height, 1, 1, TRUE };
  if (!has_latitudes (settings))
    return (CtsShape){ width, width * view->height, 1, 1, TRUE };
  find_rows (settings, degrees, 0, y);
  const double aspect = (y[1] - y[0]) /
      (2 * view->across (degrees * DEGREE / 2) * view->unit_down);
  return (
      CtsShape){ width / MAX (aspect, 1), width * MIN (aspect, 1), 1, 1, TRUE };
}

gboolean
cts_projection_get_shape (const CtsSettings *settings, const CtsLayout *in,
    const CtsPicture *picture, CtsShape *shape, GError **error)
{
  if (!check_sources (settings, error) || !check_latitudes (settings, error))
    return FALSE;
  *shape = (CtsShape){ picture->size[0], picture->size[1], in->par_n, in->par_d,
    FALSE };

  if (settings->output_projection != CTS_OUTPUT_FLAT) {
    *shape = find_view_shape (settings, picture);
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

/* From the unit square to the positions that cts_camera_ray() takes. @aspect
 * is the view's height over its width, as seen. */
static gboolean
spread_view (CtsMatrix *from_square, const CtsSettings *settings,
    double degrees, double aspect, GError **error)
{
  const View *view = &views[settings->output_projection];
  const double x = view->across (degrees * DEGREE / 2);
  double y[2];

  if (view->fov_limit && degrees >= view->fov_limit)
    return cts_refuse (error, "fov is %g, and must be under %g for a %s view",
        degrees, view->fov_limit, view->name);
  find_rows (settings, degrees, aspect, y);
  *from_square = cts_matrix_stretch (2 * x, y[1] - y[0], -x, y[0]);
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
               : !cts_sensor_init (camera, settings, picture, error))
    return FALSE;
  camera->turn = cts_homography_of (
      cts_matrix_multiply (cts_matrix_invert (cts_matrix_multiply (
                               attitude (settings->input_yaw,
                                   settings->input_pitch, settings->input_roll),
                               rectify)),
          attitude (settings->yaw, settings->pitch, settings->roll)));

  double degrees = settings->fov ? settings->fov : views[view].default_fov;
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
  return spread_view (from_square, settings, degrees,
      shape->height * shape->par_d / (shape->width * shape->par_n), error);
}
