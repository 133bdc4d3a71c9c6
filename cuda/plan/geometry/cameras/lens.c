/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/geometry/cameras/lens.h"

#include "plan/error.h"
#include "plan/geometry/cameras/newton.h"

/* A flat view cannot show 180 degrees: lens-balance looks this far from the
 * axis at most. The tangent of 80 degrees. */
#define MAX_BALANCED_RADIUS 5.67

/* Of a pinhole's plane: about 89.4 degrees. */
#define MAX_RADIUS 100.f

/* As a share of the frame, for a calibration that states no size. */
#define MAX_OFF_CENTRE .1

#define SEARCH_STEPS 256
#define EDGE_STEPS 8

/* A rim fades over a pixel, which lens-balance=0 must not show. */
#define RIM_MARGIN_PIXELS 1.5

static CtsMatrix
matrix_of (const double values[9])
{
  CtsMatrix result;
  for (int i = 0; i < 9; i++)
    result.m[i / 3][i % 3] = values[i];
  return result;
}

/* Whether the model's radius still rises at @t, from 0 to 1 over its range. */
static gboolean
rises (const CtsCamera *camera, float t, float *where)
{
  const float *k = camera->distortion;
  float slope;
  if (camera->sensor == CTS_SENSOR_FISHEYE) {
    *where = t * (float) CTS_PI;
    cts_fisheye_radius (k, *where, &slope);
    return slope > 0;
  }
  *where = t / (1 - t + 1 / MAX_RADIUS);
  const float r2 = *where * *where, factor = cts_pinhole_radial (k, r2, &slope);
  return factor > 0 && factor + 2 * r2 * slope > 0;
}

/* A rational model that is fitted to noisy corners often has a pole and a zero
 * close together. They spoil a thin ring, and beyond it the curve goes on as it
 * came. Whether the radius @r lies in such a ring. */
static gboolean
is_in_ring (const float k[12], float r)
{
  static const float ratios[] = { 1.08f, 1.2f, 1.4f };

  for (guint i = 0; i < G_N_ELEMENTS (ratios); i++) {
    const float at[3] = { r / ratios[i], r, r * ratios[i] };
    float below[3], factor[3], rise[3];

    for (int j = 0; j < 3; j++) {
      const float r2 = at[j] * at[j];
      below[j] = fabsf (cts_pinhole_denominator (k, r2));
      factor[j] = cts_pinhole_radial (k, r2, &rise[j]);
      rise[j] = factor[j] + 2 * r2 * rise[j];
    }
    if (below[1] < MIN (below[0], below[2]) && rise[0] > 0 && rise[2] > 0 &&
        factor[0] > 0 && factor[2] * at[2] > factor[0] * at[0])
      return TRUE;
  }
  return FALSE;
}

/* Past the radius at which it turns back, a model would show a second copy. */
static float
find_limit (const CtsCamera *camera)
{
  float where, good = 0, step = 1.f / SEARCH_STEPS;
  while (good < 1 &&
      (rises (camera, good + step, &where) ||
          (camera->sensor == CTS_SENSOR_PINHOLE &&
              is_in_ring (camera->distortion, where))))
    good += step;
  for (int i = 0; good < 1 && i < 14; i++) {
    step /= 2;
    if (rises (camera, good + step, &where))
      good += step;
  }
  rises (camera, good, &where);
  return where;
}

/* OpenCV's tilted sensor. */
static CtsMatrix
tilt_of (double tau_x, double tau_y)
{
  const CtsMatrix turn = cts_matrix_multiply (
      cts_matrix_turn (1, -tau_y), cts_matrix_turn (0, -tau_x));
  const double (*m)[3] = turn.m;
  return cts_matrix_multiply ((CtsMatrix){ { { m[2][2], 0, -m[0][2] },
                                  { 0, m[2][2], -m[1][2] }, { 0, 0, 1 } } },
      turn);
}

static CtsPosition
look_through (gconstpointer camera, double x, double y)
{
  const CtsHomography same = cts_homography_of (CTS_MATRIX_IDENTITY);
  CtsPosition pos = cts_position_project (&same, (float) x, (float) y);
  cts_camera_apply (camera, true, false, &pos);
  cts_position_require (
      &pos, x * x + y * y < MAX_BALANCED_RADIUS * MAX_BALANCED_RADIUS);
  return pos;
}

typedef struct {
  double lo[2], hi[2];
} Box;

/* The boxes within and around the window's outline on the view's plane, as far
 * as the model reaches. @centre is the window's, in the camera's positions. */
static void
find_outline (const CtsCamera *camera, const double centre[2],
    const double size[2], Box *within, Box *around)
{
  *within =
      (Box){ { -G_MAXDOUBLE, -G_MAXDOUBLE }, { G_MAXDOUBLE, G_MAXDOUBLE } };
  *around =
      (Box){ { G_MAXDOUBLE, G_MAXDOUBLE }, { -G_MAXDOUBLE, -G_MAXDOUBLE } };
  for (int side = 0; side < 4; side++)
    for (int i = 0; i <= EDGE_STEPS; i++) {
      const int a = side / 2, far = side % 2;
      double target[2], at[2] = { 0, 0 };
      target[a] = centre[a] + (far - .5) * size[a];
      target[!a] = centre[!a] + ((double) i / EDGE_STEPS - .5) * size[!a];
      cts_solve (look_through, camera, target, 0, at);

      if (far)
        within->hi[a] = MIN (within->hi[a], at[a]);
      else
        within->lo[a] = MAX (within->lo[a], at[a]);
      for (int b = 0; b < 2; b++) {
        around->lo[b] = MIN (around->lo[b], at[b]);
        around->hi[b] = MAX (around->hi[b], at[b]);
      }
    }
}

/* The least distance, on the view's plane, from the lens's rim to a corner of
 * the box of @size that shares its centre with @box. Negative beyond the rim.
 */
static double
distance_to_rim (const CtsCamera *camera, const Box *box, const double size[2])
{
  double least = G_MAXDOUBLE;
  for (int corner = 0; corner < 4; corner++) {
    double at[2];
    for (int a = 0; a < 2; a++)
      at[a] =
          (box->lo[a] + box->hi[a]) / 2 + ((corner >> a & 1) - .5) * size[a];
    least = fmin (least, look_through (camera, at[0], at[1]).to_rim);
  }
  return least;
}

/* Raises @zoom until a view of @size, centred on @box, is clear of the rim. */
static double
clear_rim (const CtsCamera *camera, const CtsMatrix *matrix, const Box *box,
    const double size[2], double zoom)
{
  for (int i = 0; i < SEARCH_STEPS; i++) {
    const double focal[2] = { zoom * fabs (matrix->m[0][0]),
      zoom * fabs (matrix->m[1][1]) };
    const double seen[2] = { size[0] / focal[0], size[1] / focal[1] };
    if (distance_to_rim (camera, box, seen) * MIN (focal[0], focal[1]) >=
        RIM_MARGIN_PIXELS)
      break;
    zoom *= 1.004;
  }
  return zoom;
}

/* Zooms @matrix, the same on both axes, to between the largest view with no
 * border and the smallest with the whole window. */
static gboolean
balance (CtsMatrix *matrix, const CtsCamera *camera, const CtsPicture *picture,
    double share, GError **error)
{
  const CtsRect *window = &picture->window;
  const double size[2] = { window->width, window->height };
  const double centre[2] = { window->x +
        (size[0] - picture->lo[0] - picture->hi[0]) / 2,
    window->y + (size[1] - picture->lo[1] - picture->hi[1]) / 2 };
  Box within, around;
  find_outline (camera, centre, size, &within, &around);

  double fills = 0, holds = G_MAXDOUBLE;
  for (int a = 0; a < 2; a++) {
    const double focal = fabs (matrix->m[a][a]);
    if (!(within.hi[a] > within.lo[a]))
      return cts_refuse (error,
          "lens-balance finds no view: the calibration is valid over too "
          "little of the frame");
    /* The outline may sag a little between its points. */
    fills =
        MAX (fills, 1.002 * size[a] / (focal * (within.hi[a] - within.lo[a])));
    holds = MIN (holds, size[a] / (focal * (around.hi[a] - around.lo[a])));
  }
  fills = clear_rim (camera, matrix, &within, size, fills);
  for (int a = 0; a < 2; a++) {
    const double focal = matrix->m[a][a];
    const double tight = fills * focal * (within.lo[a] + within.hi[a]) / 2;
    const double wide = holds * focal * (around.lo[a] + around.hi[a]) / 2;
    matrix->m[a][a] = focal * (fills + share * (holds - fills));
    matrix->m[a][2] = size[a] / 2 - (tight + share * (wide - tight));
  }
  return TRUE;
}

/* From the calibration's pixels to the window's. */
static gboolean
find_scale (const CtsSettings *settings, const CtsRect *window, double scale[2],
    GError **error)
{
  const CtsLens *lens = &settings->lens;
  const CtsNumbers *given = &settings->lens_size;
  const int width = given->count ? (int) given->values[0] : lens->width;
  const int height = given->count ? (int) given->values[1] : lens->height;
  const double cx = lens->camera[2], cy = lens->camera[5];

  if (width <= 0 || height <= 0)
    return MIN (fabs ((cx + .5) / window->width - .5),
               fabs ((cy + .5) / window->height - .5)) <= MAX_OFF_CENTRE ||
        cts_refuse (error,
            "lens-file states no size, and its centre at %.0f,%.0f does not "
            "suit the video's %dx%d; "
            "set lens-size=\"<width,height>\" to the size at which it was made",
            cx, cy, window->width, window->height);
  if (lens->is_sensor_mode && !given->count &&
      (width != window->width || height != window->height))
    return cts_refuse (error,
        "this camera in lens-file is for the sensor's mode of %dx%d, and the "
        "video is %dx%d; "
        "set lens-camera to the video's mode, or lens-size if the video was "
        "scaled",
        width, height, window->width, window->height);

  scale[0] = (double) window->width / width;
  scale[1] = (double) window->height / height;
  /* Either size may have been rounded to even numbers. */
  return fabs (scale[0] * height - window->height) <= 1.5 * MAX (scale[0], 1) ||
      cts_refuse (error,
          "lens-file was calibrated at %dx%d, and the video's %dx%d is another "
          "shape",
          width, height, window->width, window->height);
}

gboolean
cts_lens_init (CtsCamera *camera, CtsMatrix *matrix, CtsMatrix *rectify,
    const CtsSettings *settings, const CtsPicture *picture, GError **error)
{
  const CtsLens *lens = &settings->lens;
  const CtsRect *window = &picture->window;
  double scale[2] = { 1, 1 };
  if (!find_scale (settings, window, scale, error))
    return FALSE;
  /* From OpenCV's pixels at the calibration's size to the window's. */
  const CtsMatrix to_window =
      cts_matrix_stretch (scale[0], scale[1], scale[0] / 2, scale[1] / 2);
  const double *k = lens->camera;

  const gboolean fisheye = lens->model == CTS_LENS_FISHEYE;
  camera->sensor = fisheye ? CTS_SENSOR_FISHEYE : CTS_SENSOR_PINHOLE;
  for (int i = 0; i < 12; i++)
    camera->distortion[i] = (float) lens->distortion[i];
  camera->limit = find_limit (camera);

  /* As in OpenCV's maps, the skew is not applied to the sensor. */
  const CtsMatrix unskewed = cts_matrix_multiply (
      to_window, cts_matrix_stretch (k[0], k[4], k[2], k[5]));
  const CtsMatrix to_centre = cts_matrix_stretch (1, 1,
      window->x - (picture->lo[0] + picture->hi[0]) / 2,
      window->y - (picture->lo[1] + picture->hi[1]) / 2);
  camera->to_picture = cts_homography_of (
      cts_matrix_multiply (cts_matrix_multiply (to_centre, unskewed),
          fisheye ? CTS_MATRIX_IDENTITY
                  : tilt_of (lens->distortion[12], lens->distortion[13])));

  *rectify = lens->has_rectification ? matrix_of (lens->rectification)
                                     : CTS_MATRIX_IDENTITY;
  if (settings->lens_balance < 0) {
    *matrix = cts_matrix_multiply (
        to_window, matrix_of (lens->has_projection ? lens->projection : k));
    return TRUE;
  }
  *matrix = unskewed;
  camera->turn = cts_homography_of (cts_matrix_invert (*rectify));
  return balance (matrix, camera, picture, settings->lens_balance, error);
}
