/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "optics.h"

#include "support/program.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

#define DEGREE (G_PI / 180)

const Camera cameras[2] = {
  { 250, 246, 162.5, 117.25, { -0.2, 0.05, 0.004, -0.003 } },
  { 270, 272, 150, 125, { 0.1, -0.02, -0.005, 0.002 } },
};

/* Files */

static void
append_matrix (
    GString *text, const char *key, int rows, int columns, const double *values)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_printf (text,
      "%s: !!opencv-matrix\n   rows: %d\n   cols: %d\n   dt: d\n   data: [",
      key, rows, columns);
  for (int i = 0; i < rows * columns; i++)
    g_string_append_printf (text, "%s %s", i ? "," : "",
        g_ascii_dtostr (number, sizeof number, values[i]));
  g_string_append (text, " ]\n");
}

static void
append_camera (GString *text, const Camera *c, const char *matrix_key,
    const char *distortion_key, int n_coefficients)
{
  const double matrix[9] = { c->fx, 0, c->cx, 0, c->fy, c->cy, 0, 0, 1 };
  double distortion[5] = { 0 };

  memcpy (distortion, c->distortion, sizeof c->distortion);
  append_matrix (text, matrix_key, 3, 3, matrix);
  append_matrix (text, distortion_key, 1, n_coefficients, distortion);
}

static void
append_calibration (GString *text, OpticsFile file)
{
  g_string_append_printf (text,
      "%%YAML:1.0\n---\nimage_width: %d\nimage_height: %d\n", CALIBRATED_WIDTH,
      CALIBRATED_HEIGHT);
  if (file == FILE_STEREO) {
    append_camera (text, &cameras[0], "M1", "D1", 4);
    append_camera (text, &cameras[1], "M2", "D2", 4);
  } else {
    append_camera (
        text, &cameras[0], "camera_matrix", "distortion_coefficients", 5);
  }
}

/* Both positions have pixel centres at whole numbers. */
static Point
read_map (const Optics *self, double x, double y)
{
  return (Point){ 20 + 1.1 * x + 0.1 * y + 0.0005 * y * y,
    10 + self->map_height / 10. + y + 4 * sin (x / 40) };
}

static void
append_map (GString *bytes, const Optics *self)
{
  /* The header's length, 118, pads it to 128 bytes in all. */
  static const char start[] = "\x93NUMPY\x01\x00\x76\x00";
  g_autofree char *header = g_strdup_printf (
      "{'descr': '%cf4', 'fortran_order': False, 'shape': (%d, %d, 2), }",
      G_BYTE_ORDER == G_LITTLE_ENDIAN ? '<' : '>', self->map_height,
      self->map_width);

  g_string_append_len (bytes, start, sizeof start - 1);
  g_string_append_printf (bytes, "%-117s\n", header);
  for (int y = 0; y < self->map_height; y++)
    for (int x = 0; x < self->map_width; x++) {
      const Point from = read_map (self, x, y);
      const float pair[2] = { (float) from.x, (float) from.y };

      g_string_append_len (bytes, (const char *) pair, sizeof pair);
    }
}

void
optics_set_file (const Optics *self, GstElement *scaler)
{
  g_autoptr (GString) bytes = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  g_autofree char *path = NULL;
  int file;

  if (self->file == FILE_NONE)
    return;
  if (self->file == FILE_MAP)
    append_map (bytes, self);
  else
    append_calibration (bytes, self->file);
  file = g_file_open_tmp ("cts-XXXXXX", &path, &error);
  if (file < 0 || !g_close (file, &error) ||
      !g_file_set_contents_full (path, bytes->str, (gssize) bytes->len,
          G_FILE_SET_CONTENTS_NONE, 0600, &error)) {
    fail_test ("%s", error->message);
    return;
  }
  g_object_set (
      scaler, self->file == FILE_MAP ? "map-file" : "lens-file", path, NULL);
  g_unlink (path);
}

char *
optics_describe (const Optics *self)
{
  const struct {
    const char *name, *word;
    double number;
  } all[] = {
    { "lens-camera", .number = self->camera },
    { "lens-model", .word = self->model },
    { "input-projection", .word = self->input },
    { "output-projection", .word = self->output },
    { "input-fov", .number = self->input_fov },
    { "fov", .number = self->fov },
    { "yaw", .number = self->aim.yaw },
    { "pitch", .number = self->aim.pitch },
    { "roll", .number = self->aim.roll },
    { "input-yaw", .number = self->input_aim.yaw },
    { "input-pitch", .number = self->input_aim.pitch },
    { "input-roll", .number = self->input_aim.roll },
  };
  GString *text = g_string_new (NULL);
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  for (guint i = 0; i < G_N_ELEMENTS (all); i++)
    if (all[i].word || all[i].number != 0)
      g_string_append_printf (text, " %s=%s", all[i].name,
          all[i].word ? all[i].word
                      : g_ascii_dtostr (number, sizeof number, all[i].number));
  return g_string_free (text, FALSE);
}

/* Formulas */

/* Right, down and forward. */
typedef struct {
  double x, y, z;
} Ray;

static gboolean
is (const char *word, const char *wanted)
{
  return g_strcmp0 (word, wanted) == 0;
}

static double
half_angle (double degrees, double usual)
{
  return (degrees > 0 ? degrees : usual) * DEGREE / 2;
}

/* Turns the axis of @a towards that of @b. */
static void
turn (double *a, double *b, double degrees)
{
  const double c = cos (degrees * DEGREE), s = sin (degrees * DEGREE), old = *a;

  *a = c * old - s * *b;
  *b = s * old + c * *b;
}

/* From the view to the world, and on to the camera. */
static Ray
steer (const Optics *self, Ray ray)
{
  turn (&ray.x, &ray.y, self->aim.roll);
  turn (&ray.y, &ray.z, self->aim.pitch);
  turn (&ray.z, &ray.x, self->aim.yaw - self->input_aim.yaw);
  turn (&ray.y, &ray.z, -self->input_aim.pitch);
  turn (&ray.x, &ray.y, -self->input_aim.roll);
  return ray;
}

static Ray
ray_of_view (const Optics *self, const GstVideoInfo *out, Point at)
{
  const double u = (2 * at.x - out->width) / out->width;
  const double v = (2 * at.y - out->height) / out->width;
  double half = half_angle (self->fov, 360);

  if (is (self->output, "equirect"))
    return (Ray){ sin (u * half) * cos (v * half), sin (v * half),
      cos (u * half) * cos (v * half) };
  if (is (self->output, "cylindrical"))
    return (Ray){ sin (u * half), v * half, cos (u * half) };
  if (is (self->output, "stereographic")) {
    const double t = tan (half_angle (self->fov, 180) / 2);

    return (Ray){ 2 * u * t, 2 * v * t, 1 - (u * u + v * v) * t * t };
  }
  half = half_angle (self->fov, 90);
  return (Ray){ u * tan (half), v * tan (half), 1 };
}

static Point
land_on_projection (const Optics *self, const GstVideoInfo *in, Ray ray)
{
  Point centre = { in->width / 2., in->height / 2. };
  double scale;

  if (is (self->input, "equirect"))
    return (Point){ centre.x * (1 + atan2 (ray.x, ray.z) / G_PI),
      centre.y * (1 + atan2 (ray.y, hypot (ray.x, ray.z)) / G_PI_2) };
  if (is (self->input, "dual-fisheye")) {
    const double forward = copysign (1, ray.z);

    centre.x += forward * in->width / 4;
    ray = (Ray){ forward * ray.x, ray.y, forward * ray.z };
  }
  if (self->input)
    scale = centre.y * atan2 (hypot (ray.x, ray.y), ray.z) /
        (half_angle (self->input_fov, 180) * hypot (ray.x, ray.y));
  else
    scale = centre.x / (tan (half_angle (self->input_fov, 90)) * ray.z);
  return (Point){ centre.x + scale * ray.x, centre.y + scale * ray.y };
}

/* OpenCV's two models. */
static Point
distort (const Optics *self, double x, double y)
{
  const double *k = cameras[self->camera].distortion, r2 = x * x + y * y;
  double gain = 1 + r2 * (k[0] + r2 * k[1]);

  if (is (self->model, "fisheye")) {
    const double t = atan (sqrt (r2)), t2 = t * t;

    gain = t / sqrt (r2) *
        (1 + t2 * (k[0] + t2 * (k[1] + t2 * (k[2] + t2 * k[3]))));
    return (Point){ x * gain, y * gain };
  }
  return (Point){ x * gain + 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x),
    y * gain + k[2] * (r2 + 2 * y * y) + 2 * k[3] * x * y };
}

static Point
look_through_lens (const Optics *self, const GstVideoInfo *in,
    const GstVideoInfo *out, Point at)
{
  const Camera *c = &cameras[self->camera];
  const Ray own = { (at.x * CALIBRATED_WIDTH / out->width - .5 - c->cx) / c->fx,
    (at.y * CALIBRATED_HEIGHT / out->height - .5 - c->cy) / c->fy, 1 };
  const Ray ray =
      steer (self, self->fov > 0 ? ray_of_view (self, out, at) : own);
  const Point bent = distort (self, ray.x / ray.z, ray.y / ray.z);

  return (Point){ (c->fx * bent.x + c->cx + .5) * in->width / CALIBRATED_WIDTH,
    (c->fy * bent.y + c->cy + .5) * in->height / CALIBRATED_HEIGHT };
}

Point
optics_unmap (const Optics *self, const GstVideoInfo *in,
    const GstVideoInfo *out, Point at)
{
  if (self->file == FILE_MAP) {
    const Point from = read_map (self, at.x * self->map_width / out->width - .5,
        at.y * self->map_height / out->height - .5);

    return (Point){ from.x + .5, from.y + .5 };
  }
  if (self->file != FILE_NONE)
    return look_through_lens (self, in, out, at);
  return land_on_projection (
      self, in, steer (self, ray_of_view (self, out, at)));
}
