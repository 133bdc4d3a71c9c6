/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The settings' defaults, and the checks on each value by itself. */
#include "plan/error.h"
#include "plan/geometry/matrix.h"

/* A sum this much smaller than its terms is taken for zero. */
#define CANCELLED 1e-12

void
cts_settings_init (CtsSettings *settings)
{
  *settings = (CtsSettings){
    .antialias = TRUE,
    .address_y = CTS_ADDRESS_SAME,
    .border_argb = 0xff000000,
    .align_x = .5,
    .align_y = .5,
    .max_anisotropy = 16,
    .zoom = 1,
    .lens_balance = -1,
    .dither = TRUE,
    .reference_white = 203,
  };
}

void
cts_settings_release (CtsSettings *kept)
{
  g_clear_pointer (&kept->lut, cts_lut_unref);
  g_clear_pointer (&kept->map, cts_remap_table_unref);
}

void
cts_settings_keep (CtsSettings *kept, const CtsSettings *settings)
{
  if (settings->lut)
    cts_lut_ref (settings->lut);
  if (settings->map)
    cts_remap_table_ref (settings->map);
  cts_settings_release (kept);
  *kept = *settings;
}

typedef struct {
  const char *name;
  gsize offset;
  gboolean is_int;
  double lo, hi;
  double gap[2]; /* values strictly between these two are ruled out too */
} Range;

/* clang-format off */
#define INT(name, member, lo, hi) { name, offsetof (CtsSettings, member), TRUE, lo, hi, { 0, 0 } }
#define REAL(name, member, lo, hi, ...) { name, offsetof (CtsSettings, member), FALSE, lo, hi, { __VA_ARGS__ } }
#define ANGLE(name, member) REAL (name, member, -G_MAXDOUBLE, G_MAXDOUBLE, 0)

static const Range ranges[] = {
  INT ("filter-mode", filter, 0, CTS_FILTER_AREA),
  INT ("address-mode", address, 0, CTS_ADDRESS_BORDER),
  INT ("address-mode-y", address_y, CTS_ADDRESS_SAME, CTS_ADDRESS_BORDER),
  INT ("read-mode", read_mode, 0, CTS_READ_NORMALIZED_FLOAT),
  INT ("texture-memory", texture_memory, 0, CTS_TEXTURE_MIPMAP),
  INT ("max-anisotropy", max_anisotropy, 1, 16),
  INT ("fit", fit, 0, CTS_FIT_STRETCH),
  INT ("video-direction", direction, 0, CTS_DIRECTION_UR_LL),
  REAL ("align-x", align_x, 0, 1, 0),
  REAL ("align-y", align_y, 0, 1, 0),
  REAL ("crop-left", crop_left, 0, CTS_MAX_SIDE, 0),
  REAL ("crop-right", crop_right, 0, CTS_MAX_SIDE, 0),
  REAL ("crop-top", crop_top, 0, CTS_MAX_SIDE, 0),
  REAL ("crop-bottom", crop_bottom, 0, CTS_MAX_SIDE, 0),
  REAL ("zoom", zoom, 1e-6, 1e6, 0),
  ANGLE ("rotation", rotation),
  REAL ("pan-x", pan_x, -1e9, 1e9, 0),
  REAL ("pan-y", pan_y, -1e9, 1e9, 0),
  REAL ("lens-balance", lens_balance, -1, 1, -1, 0),
  INT ("input-projection", input_projection, 0, CTS_INPUT_EAC),
  INT ("output-projection", output_projection, 0, CTS_OUTPUT_FISHEYE),
  REAL ("input-fov", input_fov, 0, 360, 0, 1e-3),
  REAL ("fov", fov, 0, 360, 0, 1e-3),
  REAL ("top-angle", top_angle, -90, 90, 0),
  REAL ("bottom-angle", bottom_angle, -90, 90, 0),
  ANGLE ("yaw", yaw),
  ANGLE ("pitch", pitch),
  ANGLE ("roll", roll),
  ANGLE ("input-yaw", input_yaw),
  ANGLE ("input-pitch", input_pitch),
  ANGLE ("input-roll", input_roll),
  INT ("gamma-mode", gamma_mode, 0, CTS_CONVERT_ALWAYS),
  INT ("primaries-mode", primaries_mode, 0, CTS_CONVERT_ALWAYS),
  INT ("tone-mapping", tone_mapping, 0, CTS_TONE_CLIP),
  REAL ("peak-luminance", peak_luminance, 0, CTS_PQ_PEAK, 0),
  REAL ("reference-white", reference_white, 40, CTS_PQ_PEAK, 0),
  INT ("lut-interpolation", lut_interpolation, 0, CTS_LUT_TRILINEAR),
  INT ("deinterlace-method", deinterlace_method, 0, CTS_DEINTERLACE_BOB),
  INT ("tensor-channels", tensor_channels, 0, CTS_CHANNELS_BGR),
};
/* clang-format on */

void
cts_settings_get_range (const char *name, double *lo, double *hi)
{
  for (const Range *range = ranges; range < ranges + G_N_ELEMENTS (ranges);
       range++)
    if (g_str_equal (range->name, name)) {
      *lo = range->lo;
      *hi = range->hi;
    }
}

static gboolean
check_scalars (const CtsSettings *settings, GError **error)
{
  for (const Range *range = ranges; range < ranges + G_N_ELEMENTS (ranges);
       range++) {
    const double value = range->is_int
        ? G_STRUCT_MEMBER (const int, settings, range->offset)
        : G_STRUCT_MEMBER (const double, settings, range->offset);
    const gboolean in_gap = value > range->gap[0] && value < range->gap[1];

    if (!isfinite (value))
      return cts_refuse (error, "%s is not a finite number", range->name);
    if (value < range->lo || value > range->hi || in_gap)
      return cts_refuse (error, "%s is %g, and must be from %g to %g",
          range->name, value, in_gap ? range->gap[1] : range->lo, range->hi);
  }
  return TRUE;
}

static gboolean
check_finite (const CtsNumbers *numbers, const char *name, GError **error)
{
  for (int i = 0; i < numbers->count; i++)
    if (!isfinite (numbers->values[i]))
      return cts_refuse (
          error, "Value %d of %s is not a finite number", i + 1, name);
  return TRUE;
}

static gboolean
check_matrix (const CtsNumbers *numbers, GError **error)
{
  if (numbers->count == 0)
    return TRUE;
  if (numbers->count != 6 && numbers->count != 9)
    return cts_refuse (
        error, "matrix takes 6 or 9 numbers, not %d", numbers->count);
  if (!check_finite (numbers, "matrix", error))
    return FALSE;

  const CtsMatrix a = cts_matrix_from_numbers (numbers);
  double terms = 0;
  for (int c = 0; c < 3; c++)
    terms += fabs (a.m[0][c]) *
        (fabs (a.m[1][(c + 1) % 3] * a.m[2][(c + 2) % 3]) +
            fabs (a.m[1][(c + 2) % 3] * a.m[2][(c + 1) % 3]));
  if (!(fabs (cts_matrix_determinant (a)) > CANCELLED * terms))
    return cts_refuse (
        error, "matrix is singular: it flattens the picture onto a line");
  return TRUE;
}

static gboolean
is_invertible (const double values[9])
{
  CtsNumbers numbers = { .count = 9 };
  for (int i = 0; i < 9; i++)
    numbers.values[i] = values[i];
  return check_matrix (&numbers, NULL);
}

static gboolean
check_lens (const CtsLens *lens, GError **error)
{
  if (lens->model == CTS_LENS_NONE)
    return TRUE;
  const char *fault = NULL;
  if (!is_invertible (lens->camera) || lens->camera[0] == 0 ||
      lens->camera[4] == 0)
    fault = "camera matrix is singular";
  else if (lens->has_projection && !is_invertible (lens->projection))
    fault = "projection matrix is singular";
  else if (lens->has_rectification && !is_invertible (lens->rectification))
    fault = "rectification matrix is singular";
  for (guint i = 0; i < G_N_ELEMENTS (lens->distortion); i++)
    if (!(fabs (lens->distortion[i]) < 1e30))
      fault = "distortion is not finite";
  return !fault ||
      cts_refuse (error, "lens-file cannot be used: its %s", fault);
}

static gboolean
check_lens_size (const CtsNumbers *size, GError **error)
{
  gboolean ok = size->count == 0 || size->count == 2;
  for (int i = 0; ok && i < size->count; i++)
    ok = size->values[i] >= 1 && size->values[i] <= G_MAXINT &&
        size->values[i] == floor (size->values[i]);
  return ok ||
      cts_refuse (error,
          "lens-size takes a width and a height, as whole numbers above 0");
}

static gboolean
check_circles (const CtsNumbers *circles, GError **error)
{
  if (circles->count % 3 != 0 || circles->count > 6)
    return cts_refuse (error,
        "input-circle takes x, y and radius for one lens or two, not %d "
        "numbers",
        circles->count);
  for (int i = 0; i < circles->count; i++) {
    const double least = i % 3 == 2 ? 1 : -1e6, value = circles->values[i];
    if (!(value >= least && value <= 1e6))
      return cts_refuse (error,
          "Value %d of input-circle is %g, and must be from %g to 1e+06", i + 1,
          value, least);
  }
  return TRUE;
}

static gboolean
check_corners (const CtsNumbers *numbers, const char *name, GError **error)
{
  if (numbers->count == 0)
    return TRUE;
  if (numbers->count != 8)
    return cts_refuse (
        error, "%s takes 8 numbers, not %d", name, numbers->count);
  if (!check_finite (numbers, name, error))
    return FALSE;

  int right_turns = 0;
  for (gsize i = 0; i < 4; i++) {
    const double *p = &numbers->values[2 * i];
    const double *q = &numbers->values[2 * ((i + 1) % 4)];
    const double *r = &numbers->values[2 * ((i + 2) % 4)];
    double a = (q[0] - p[0]) * (r[1] - q[1]), b = (q[1] - p[1]) * (r[0] - q[0]);
    if (!(fabs (a - b) > CANCELLED * (fabs (a) + fabs (b))))
      return cts_refuse (error, "%s has three corners in a line", name);
    right_turns += a > b;
  }
  if (right_turns % 4 != 0)
    return cts_refuse (error,
        "%s is not convex; the order is top-left, top-right, bottom-right, "
        "bottom-left",
        name);
  return TRUE;
}

/* @least bounds each number's size from below. Both bounds keep the results
 * finite in single precision. */
static gboolean
check_channels (
    const CtsNumbers *numbers, const char *name, double least, GError **error)
{
  if (numbers->count == 2 || numbers->count > 3)
    return cts_refuse (
        error, "%s takes 1 or 3 numbers, not %d", name, numbers->count);
  if (!check_finite (numbers, name, error))
    return FALSE;
  for (int i = 0; i < numbers->count; i++) {
    const double size = fabs (numbers->values[i]);
    if (size < least || size > 1e15)
      return cts_refuse (error, "Value %d of %s is %g, which is %s", i + 1,
          name, numbers->values[i],
          size < least ? "too near zero" : "too large");
  }
  return TRUE;
}

gboolean
cts_settings_check (const CtsSettings *settings, GError **error)
{
  return check_scalars (settings, error) &&
      check_lens (&settings->lens, error) &&
      check_lens_size (&settings->lens_size, error) &&
      check_circles (&settings->input_circle, error) &&
      check_matrix (&settings->matrix, error) &&
      check_corners (&settings->src_corners, "src-corners", error) &&
      check_corners (&settings->dest_corners, "dest-corners", error) &&
      check_channels (&settings->tensor_mean, "tensor-mean", 0, error) &&
      check_channels (&settings->tensor_std, "tensor-std", 1e-15, error);
}
