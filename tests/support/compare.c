/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "compare.h"

#include "job.h"
#include "reference/color/space.h"

#include <math.h>
#include <string.h>

/* Covers the reference's own rounding errors. */
#define EPSILON 1e-6
/* As a share of the worst error allowed. Truncating has a bias of 0.5. */
#define BIAS_SHARE 0.05
/* Rounding leaves a mean error of 1/4, and dithered rounding one of 1/3. */
#define DITHER_MEAN (1 / 12.0)
/* Of the highest code: single precision cannot tell this from a tie. */
#define NEAR_TIE 0x1p-22
#define WIDENED_DB 45.0
/* Of the highest code. */
#define WIDENED_WORST (6 / 255.0)
#define COLOR_SPACE_WORST (1.5 / 255)
/* Fewer samples than this are too few for a mean square. */
#define FEWEST_WIDENED 16

typedef struct {
  double worst, mean; /* in codes */
} Limits;

typedef struct {
  gsize n_compared, n_wrong, n_untied;
  double sum_distance, sum_bias;
  gsize n_widened;
  double widened_squares;
  double worst_excess;
  gsize first_wrong, worst_wrong;
  int left, right, top, bottom; /* around the wrong samples */
} Tally;

static gboolean
runs_on_cpu (const char *kernel)
{
  return g_str_has_suffix (kernel, "-c") || strstr (kernel, "-avx");
}

/* The steps of a table of 8 or fewer are too large for coarse weights. */
static gboolean
allows_coarse_look_up (const RefJob *job)
{
  const CtsSettings *settings = &job->settings;

  if (!job->lut || job->lut[CTS_LUT_3D].size <= 8 ||
      settings->lut_interpolation != CTS_LUT_TRILINEAR)
    return FALSE;
  return settings->read_mode == CTS_READ_AUTO
      ? ref_max_code (&job->out, 0) == 255
      : settings->read_mode == CTS_READ_NORMALIZED_FLOAT;
}

static gboolean
interpolates (const RefJob *job, const char *kernel)
{
  const CtsSettings *settings = &job->settings;

  if (!runs_on_cpu (kernel) && allows_coarse_look_up (job))
    return TRUE;
  if (g_str_has_prefix (kernel, "bilinear") ||
      g_str_equal (kernel, "warp-linear"))
    return job_may_interpolate (job);
  /* The CPU imitates the texture unit only when asked to. */
  return runs_on_cpu (kernel) && g_str_has_prefix (kernel, "warp") &&
      !job->lut && !job->linear_light && !ref_conversion_of (job).needed &&
      settings->read_mode == CTS_READ_NORMALIZED_FLOAT &&
      settings->filter == CTS_FILTER_LINEAR && !settings->antialias;
}

Tolerance
tolerance_of_kernel (const RefJob *job, const char *kernel)
{
  return interpolates (job, kernel) ? TOLERANCE_TEXTURE_UNIT
                                    : TOLERANCE_FULL_PRECISION;
}

static Limits
limits_of (const RefComponent *component, int max, Tolerance tolerance)
{
  Limits limits = { max > 4095 ? 16 : 1, INFINITY };

  /* Rounding to an alpha of two bits costs more than the texture unit does. */
  if (tolerance == TOLERANCE_TEXTURE_UNIT && max >= 255)
    limits = (Limits){ (component->converted ? 5.0 : 2.0) * max / 255,
      0.3 * max / 255 };
  if (component->new_color_space)
    limits.worst = fmax (limits.worst, COLOR_SPACE_WORST * max);
  if (component->dithered)
    limits = (Limits){ limits.worst + 1, limits.mean + DITHER_MEAN };
  return limits;
}

/* Colour under an alpha that rounds to 0, in 8 bits at most, is defined only in
 * copies and flat regions. */
static gboolean
is_defined (const RefImage *want, const RefImage *got, int c, gsize i)
{
  const RefComponent *alpha = &want->components[REF_ALPHA];
  const double least =
      fmax (ref_max_code (&want->info, REF_ALPHA) / 510.0, 0.5);

  if (!ref_has_alpha (&want->info) || c == REF_ALPHA)
    return TRUE;
  /* Subsampled chroma has its own slack. */
  if (want->info.finfo->w_sub[c] > 0)
    return TRUE;
  if (alpha->codes[i] >= least && got->components[REF_ALPHA].codes[i] > 0)
    return TRUE;
  return alpha->exact[i] && want->components[c].exact[i];
}

static void
tally_wrong (Tally *tally, gsize i, int width, double excess)
{
  int x = (int) (i % width), y = (int) (i / width);

  if (tally->n_wrong++ == 0) {
    tally->first_wrong = i;
    tally->left = tally->right = x;
    tally->top = y;
  }
  tally->left = MIN (tally->left, x);
  tally->right = MAX (tally->right, x);
  tally->bottom = y;
  if (excess > tally->worst_excess) {
    tally->worst_excess = excess;
    tally->worst_wrong = i;
  }
}

/* A sample that merely repeats its neighbour is no further evidence of bias. */
static gboolean
is_repeat (const RefComponent *component, gsize i)
{
  const double *code = &component->codes[i];
  gsize width = component->width;

  return (i % width > 0 && fabs (*code - code[-1]) < EPSILON) ||
      (i >= width && fabs (*code - *(code - width)) < EPSILON);
}

static Tally
tally_component (const RefImage *want, const RefImage *got, int c, double worst)
{
  const RefComponent *component = &want->components[c];
  double max = ref_max_code (&want->info, c);
  Tally tally = { 0 };

  for (gsize i = 0; i < (gsize) component->width * component->height; i++) {
    double code = got->components[c].codes[i];
    double ideal = CLAMP (component->codes[i], 0, max);
    double nearest = (int) (ideal + 0.5);
    double distance = fabs (code - ideal);
    double slack = component->slack ? component->slack[i] : 0;
    double excess =
        distance - slack - (component->exact[i] ? 0.5 + NEAR_TIE * max : worst);

    if (isinf (slack) || !is_defined (want, got, c, i))
      continue;
    if (component->widened && component->widened[i] && !component->exact[i] &&
        max >= 255) {
      tally.n_widened++;
      tally.widened_squares += pow (fmax (distance - slack, 0), 2);
      if (distance - slack > WIDENED_WORST * max)
        tally_wrong (&tally, i, component->width,
            distance - slack - WIDENED_WORST * max);
      continue;
    }
    tally.n_compared++;
    tally.sum_distance += fmax (distance - slack, 0);
    if (!(excess <= EPSILON))
      tally_wrong (&tally, i, component->width, excess);
    /* A tie may go either way, and some ratios give little else. */
    if (fabs (nearest - ideal) < 0.5 - EPSILON && !is_repeat (component, i) &&
        slack < worst) {
      tally.n_untied++;
      tally.sum_bias += code - nearest;
    }
  }
  return tally;
}

static char *
describe_sample (const RefImage *want, const RefImage *got, int c, gsize i)
{
  const RefComponent *component = &want->components[c];

  return g_strdup_printf ("(%d,%d) got %.0f, want %.3f%s",
      (int) (i % component->width), (int) (i / component->width),
      got->components[c].codes[i], component->codes[i],
      component->exact[i] ? " exactly" : "");
}

static char *
check_component (
    const RefImage *want, const RefImage *got, int c, Tolerance tolerance)
{
  Limits limits = limits_of (
      &want->components[c], ref_max_code (&want->info, c), tolerance);
  Tally tally = tally_component (want, got, c, limits.worst);
  double n = (double) tally.n_compared, n_untied = (double) tally.n_untied;
  double db = 20 *
      log10 (ref_max_code (&want->info, c) /
          sqrt (tally.widened_squares /
              (double) MAX (tally.n_widened, FEWEST_WIDENED)));

  if (tally.n_wrong > 0) {
    g_autofree char *first = describe_sample (want, got, c, tally.first_wrong);
    g_autofree char *worst = describe_sample (want, got, c, tally.worst_wrong);

    return g_strdup_printf (
        "first %s; worst %s; %zu of %zu wrong, in x %d..%d, y %d..%d", first,
        worst, tally.n_wrong, tally.n_compared, tally.left, tally.right,
        tally.top, tally.bottom);
  }
  if (!(db >= WIDENED_DB))
    return g_strdup_printf (
        "%.1f dB over the %zu samples with a widened filter", db,
        tally.n_widened);
  /* The terms in the square root allow for chance in a mean of few samples. */
  if (fabs (tally.sum_bias) >
      limits.worst * (BIAS_SHARE * n_untied + 2 * sqrt (n_untied)))
    return g_strdup_printf ("a bias of %+.3f over %.0f samples",
        tally.sum_bias / n_untied, n_untied);
  if (n > 0 && tally.sum_distance > limits.mean * n + limits.worst * sqrt (n))
    return g_strdup_printf (
        "a mean error of %.3f over %.0f samples, above %.3f",
        tally.sum_distance / n, n, limits.mean);
  return NULL;
}

/* A packed 4:2:2 row of odd width has room for one more luma sample than it
 * holds, and nothing is promised of that byte. */
static gboolean
is_unused_luma (const GstVideoInfo *info, int byte)
{
  return GST_VIDEO_INFO_N_PLANES (info) == 1 && info->finfo->w_sub[1] > 0 &&
      ref_max_code (info, 0) == 255 &&
      byte == 2 * info->width + (int) GST_VIDEO_INFO_COMP_POFFSET (info, 0);
}

/* Packing the codes again writes the spare bits as they should be. */
static char *
check_spare_bits (
    const RefImage *got, const GstVideoInfo *layout, const guint8 *data)
{
  g_autofree guint8 *repacked = g_malloc (layout->size);
  g_autofree char *fault = NULL;

  ref_image_pack (got, layout, repacked);
  fault = compare_bytes (layout, data, layout, repacked);
  return fault ? g_strconcat ("spare bits: ", fault, NULL) : NULL;
}

char *
compare_with_reference (const RefImage *want, const GstVideoInfo *layout,
    const guint8 *data, Tolerance tolerance)
{
  g_autoptr (RefImage) got = ref_image_unpack (layout, data);
  g_autoptr (GString) faults = g_string_new (NULL);

  for (int c = 0; c < want->n_components; c++) {
    g_autofree char *fault = check_component (want, got, c, tolerance);

    if (fault)
      g_string_append_printf (faults, "%splane %u, %c: %s",
          faults->len ? " | " : "", GST_VIDEO_INFO_COMP_PLANE (layout, c),
          (GST_VIDEO_INFO_IS_RGB (layout) ? "RGBA" : "YUVA")[c], fault);
  }
  return faults->len ? g_strdup (faults->str)
                     : check_spare_bits (got, layout, data);
}

char *
compare_bytes (const GstVideoInfo *got_layout, const guint8 *got,
    const GstVideoInfo *want_layout, const guint8 *want)
{
  for (int p = 0; p < (int) GST_VIDEO_INFO_N_PLANES (got_layout); p++) {
    const guint8 *a = got + got_layout->offset[p];
    const guint8 *b = want + want_layout->offset[p];
    int row_bytes = ref_plane_row_bytes (got_layout, p);

    for (int y = 0; y < ref_plane_rows (got_layout, p); y++) {
      const guint8 *got_row = a + (gsize) y * got_layout->stride[p];
      const guint8 *want_row = b + (gsize) y * want_layout->stride[p];
      int x = 0;

      if (memcmp (got_row, want_row, row_bytes) == 0)
        continue;
      while (x < row_bytes &&
          (got_row[x] == want_row[x] || is_unused_luma (got_layout, x)))
        x++;
      if (x < row_bytes)
        return g_strdup_printf ("plane %d, row %d, byte %d: got %u, want %u", p,
            y, x, got_row[x], want_row[x]);
    }
  }
  return NULL;
}

double
compare_psnr (const RefImage *want, const RefImage *got, int component)
{
  const RefComponent *a = &want->components[component];
  gsize size = (gsize) a->width * a->height;
  double max = ref_max_code (&want->info, component), squares = 0;

  for (gsize i = 0; i < size; i++)
    squares += pow (
        got->components[component].codes[i] - CLAMP (a->codes[i], 0, max), 2);
  return 20 * log10 (max / sqrt (squares / (double) size));
}
