/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nonlinear.h"

#include "transfer.h"

#include <math.h>
#include <string.h>

/* As shares of the range of codes: how far past either end the filtered picture
 * is kept, and how far off it may be before a change of colour space. */
#define HEADROOM 0.5
#define PRECISION 0x1p-15

/* What a pixel is made of: the picture's own three components and its alpha
 * from 0 to 1, and then the picture's share of the pixel. */
enum {
  COVERAGE = REF_ALPHA + 1,
  N_PARTS
};

static gboolean
is_premultiplied (const RefJob *job)
{
  return job->settings.premultiplied_alpha && ref_has_alpha (&job->in) &&
      ref_has_alpha (&job->out);
}

/* Moves nothing, and reads only the rectangle from @low to @high. */
static RefMap
still_map (const double low[2], const double high[2], CtsAddress address)
{
  RefMatrix same = ref_matrix_affine (1, 0, 0, 0, 1, 0);

  return (RefMap){ .low = { low[0], low[1] },
    .high = { high[0], high[1] },
    .address = { address, address },
    .back = same,
    .forth = same,
    .separable = TRUE };
}

static void
unpremultiply (double rgb[3], double alpha)
{
  for (int c = 0; c < 3; c++)
    rgb[c] = alpha > 0 ? rgb[c] / alpha : 0;
}

/* Filtering */

static GstVideoTransferFunction
transfer_of (const GstVideoInfo *info)
{
  if (info->colorimetry.transfer != GST_VIDEO_TRANSFER_UNKNOWN)
    return info->colorimetry.transfer;
  return GST_VIDEO_INFO_IS_YUV (info) ? GST_VIDEO_TRANSFER_BT709
                                      : GST_VIDEO_TRANSFER_SRGB;
}

/* The input's pixels as linear R, G and B, not premultiplied. */
static RefImage *
linear_image_new (const RefWork *work)
{
  const RefImage *input = work->input;
  RefJob still = *work->job;
  still.settings.has_region = FALSE;
  const RefMap whole = ref_map_of (&still);
  RefMap map = still_map (whole.low, whole.high, CTS_ADDRESS_CLAMP);
  RefImage *image = g_new0 (RefImage, 1);
  RefComponent *planes = image->components;

  still.out = still.in;
  image->n_components = 3;
  for (int c = 0; c < 3; c++) {
    if (c < input->n_components)
      planes[c] = ref_filter_plane (&still, &map, c, 0,
          (RefSource){ .codes = input->components[c].codes });
    else
      planes[c].codes = ref_flat_plane_new (planes, 0);
  }
  for (gsize i = 0; i < ref_size_of (planes); i++) {
    double rgb[3] = { planes[0].codes[i], planes[1].codes[i],
      planes[2].codes[i] };

    ref_to_rgb (&work->from, rgb, rgb);
    if (is_premultiplied (work->job))
      unpremultiply (rgb,
          input->components[REF_ALPHA].codes[i] /
              ref_max_code (&still.in, REF_ALPHA));
    for (int c = 0; c < 3; c++)
      planes[c].codes[i] =
          ref_to_linear (transfer_of (&still.in), CLAMP (rgb[c], 0, 1));
  }
  return image;
}

/* The border weighs nothing in the picture's own parts, which divides them by
 * their coverage. */
static void
filter_parts (const RefWork *work, RefComponent planes[N_PARTS])
{
  const RefJob *job = work->job;
  const RefComponent *in = work->input->components;
  g_autoptr (RefImage) linear =
      work->linear_light ? linear_image_new (work) : NULL;
  g_autofree double *ones = ref_flat_plane_new (in, 1);
  g_autofree double *alpha = ref_flat_plane_new (in, 1);
  g_autofree double *weights =
      work->weights || (linear && is_premultiplied (job))
      ? ref_alpha_weights_new (work->input)
      : ref_flat_plane_new (in, 1);

  for (gsize i = 0; i < ref_size_of (&in[REF_ALPHA]); i++)
    alpha[i] = in[REF_ALPHA].codes[i] / ref_max_code (&job->in, REF_ALPHA);
  for (int k = 0; k < 3; k++)
    planes[k] = linear
        ? ref_filter_plane (job, &work->map, 0, 0,
              (RefSource){ linear->components[k].codes, weights, 0, 0 })
        : ref_filter_component (work, k, 0, (RefSource){ NULL, weights, 0, 0 });
  planes[REF_ALPHA] = ref_filter_plane (
      job, &work->map, 0, 0, (RefSource){ alpha, ones, 0, 0 });
  planes[COVERAGE] =
      ref_filter_plane (job, &work->map, 0, 0, (RefSource){ ones, NULL, 0, 1 });
}

/* Pixels */

/* The picture's R'G'B', with each part off by @errors of its range. */
static void
find_rgb (const RefWork *work, const double parts[N_PARTS],
    const double errors[3], double rgb[3])
{
  const GstVideoInfo *in = &work->job->in;

  for (int k = 0; k < 3; k++) {
    double range = ref_max_code (in, 0) + 1;

    if (work->linear_light)
      rgb[k] = errors[k] +
          ref_from_linear (transfer_of (in), CLAMP (parts[k], 0, 1));
    else if (k < work->input->n_components)
      rgb[k] = range *
          (errors[k] + CLAMP (parts[k] / range, -HEADROOM, 1 + HEADROOM));
    else
      rgb[k] = 0;
  }
  if (!work->linear_light)
    ref_to_rgb (&work->from, rgb, rgb);
}

/* Gives the pixel's four codes. */
static void
finish (const RefWork *work, const double parts[N_PARTS],
    const double errors[3], double codes[4])
{
  const RefJob *job = work->job;
  double alpha = CLAMP (parts[REF_ALPHA], 0, 1), coverage = parts[COVERAGE];
  double picture = coverage * (work->weights ? ref_alpha_weight (alpha) : 1);
  double border = (1 - coverage) * work->border_weight, v[3];

  find_rgb (work, parts, errors, v);
  if (is_premultiplied (job) && !work->linear_light)
    unpremultiply (v, alpha);
  if (job->lut)
    ref_look_up (job->lut, job->settings.lut_interpolation, v);
  ref_convert (&work->conversion, v);
  for (int c = 0; c < 3 && is_premultiplied (job); c++)
    v[c] *= alpha;
  ref_from_rgb (&work->to, v, v);
  for (int c = 0; c < 3; c++)
    codes[c] = (picture * v[c] + border * work->border[c]) / (picture + border);
  codes[REF_ALPHA] = coverage * alpha * ref_max_code (&job->out, REF_ALPHA) +
      (1 - coverage) * work->border[REF_ALPHA];
}

/* Adds to @slack how far the codes move when the @count parts from @first on
 * are off, together and either way, by their @allowances and by @error. */
static void
add_slack (const RefWork *work, const double parts[N_PARTS],
    const double allowances[N_PARTS], int first, int count, double error,
    double slack[4])
{
  double codes[4], most[4] = { 0 }, total = error;

  for (int k = first; k < first + count; k++)
    total += allowances[k];
  if (!(total > 0))
    return;
  finish (work, parts, (double[3]){ 0 }, codes);
  for (int corner = 0; corner < 1 << count; corner++) {
    double moved[N_PARTS], errors[N_PARTS] = { 0 }, other[4];

    memcpy (moved, parts, sizeof moved);
    for (int k = first; k < first + count; k++) {
      double sign = corner >> (k - first) & 1 ? 1 : -1;

      moved[k] += sign * allowances[k];
      errors[k] = sign * error;
    }
    finish (work, moved, errors, other);
    for (int c = 0; c < 4; c++)
      most[c] = fmax (most[c], fabs (other[c] - codes[c]));
  }
  for (int c = 0; c < 4; c++)
    slack[c] += most[c];
}

/* Makes pixel @i of the four components in @full. */
static void
make_pixel (const RefWork *work, const RefComponent planes[N_PARTS], gsize i,
    RefComponent full[4])
{
  double parts[N_PARTS], fullest[N_PARTS], allowances[N_PARTS];
  double codes[4], slack[4] = { 0 };
  gboolean widened = FALSE;

  for (int k = 0; k < N_PARTS; k++) {
    /* Where the picture has no share, it has no colour either. */
    parts[k] = isfinite (planes[k].codes[i]) ? planes[k].codes[i] : 0;
    allowances[k] = planes[k].slack ? fmax (planes[k].slack[i], 0) : 0;
    widened |= planes[k].widened && planes[k].widened[i];
  }
  finish (work, parts, (double[3]){ 0 }, codes);
  add_slack (work, parts, allowances, COVERAGE, 1, 0, slack);
  /* The picture's own parts matter most where its share is greatest. */
  memcpy (fullest, parts, sizeof fullest);
  fullest[COVERAGE] += allowances[COVERAGE];
  add_slack (work, fullest, allowances, 0, 3,
      work->conversion.needed ? PRECISION : 0, slack);
  add_slack (work, fullest, allowances, REF_ALPHA, 1, 0, slack);

  for (int c = 0; c < 4; c++) {
    full[c].codes[i] = codes[c];
    full[c].exact[i] = parts[COVERAGE] == 0 && planes[COVERAGE].exact[i];
    full[c].widened[i] = widened;
    full[c].slack[i] = allowances[COVERAGE] > 0.5 ? INFINITY : slack[c];
  }
}

/* Chroma */

/* What chroma is reduced over: the picture if it is a rectangle, and otherwise
 * the frame. */
static RefMap
reduction_map (const RefWork *work, const RefComponent *coverage)
{
  const RefMap *map = &work->map;
  const double frame[2] = { coverage->width, coverage->height };
  double low[2] = { frame[0], frame[1] }, high[2] = { 0, 0 };
  const double *share = coverage->codes;

  for (int y = 0; y < coverage->height; y++) {
    for (int x = 0; x < coverage->width; x++) {
      if (*share++ > 0.5) {
        low[0] = fmin (low[0], x);
        low[1] = fmin (low[1], y);
        high[0] = fmax (high[0], x + 1);
        high[1] = y + 1;
      }
    }
  }
  if (map->separable && map->address[0] != CTS_ADDRESS_BORDER &&
      map->address[1] != CTS_ADDRESS_BORDER && high[0] > 0)
    return still_map (low, high, CTS_ADDRESS_AUTO);
  return still_map ((double[]){ 0, 0 }, frame, CTS_ADDRESS_CLAMP);
}

/* From the output's 4:4:4 onto the grid of its chroma. Samples that @map does
 * not show are @outside. */
static RefComponent
reduce (
    const RefWork *work, const RefMap *map, const double *plane, double outside)
{
  RefJob still = { .in = work->job->out,
    .out = work->job->out,
    .settings = { .filter = CTS_FILTER_LINEAR, .antialias = TRUE } };

  return ref_filter_plane (
      &still, map, 0, 1, (RefSource){ plane, NULL, outside, 1 });
}

/* A sample has the flag if @all of its taps do, and otherwise if any does. */
static guint8 *
reduce_flags (const RefWork *work, const RefMap *map, const RefComponent *full,
    const guint8 *flags, gboolean all)
{
  g_autofree double *plane = ref_flat_plane_new (full, 0);
  g_auto (RefComponent) mean = { 0 };

  for (gsize i = 0; i < ref_size_of (full); i++)
    plane[i] = flags[i];
  mean = reduce (work, map, plane, all);
  for (gsize i = 0; i < ref_size_of (&mean); i++)
    mean.exact[i] = mean.codes[i] >= (all ? 1 - REF_NOTHING : REF_NOTHING);
  return g_steal_pointer (&mean.exact);
}

static void
reduce_chroma (
    const RefWork *work, const RefMap *map, int c, RefComponent *chroma)
{
  g_auto (RefComponent) full = *chroma;
  g_auto (RefComponent) slack = reduce (work, map, full.slack, 0);

  *chroma = reduce (work, map, full.codes, work->border[c]);
  g_free (chroma->exact);
  chroma->exact = reduce_flags (work, map, &full, full.exact, TRUE);
  chroma->widened = reduce_flags (work, map, &full, full.widened, FALSE);
  chroma->slack = g_steal_pointer (&slack.codes);
}

void
ref_make_nonlinear (const RefWork *work, RefImage *output)
{
  RefComponent planes[N_PARTS], full[4], *out = output->components;
  gsize size = ref_size_of (out);
  RefMap map;

  filter_parts (work, planes);
  for (int c = 0; c < 4; c++)
    full[c] = (RefComponent){ .width = out->width,
      .height = out->height,
      .codes = g_new0 (double, size),
      .exact = g_malloc0 (size),
      .widened = g_malloc0 (size),
      .slack = g_new0 (double, size) };
  for (gsize i = 0; i < size; i++)
    make_pixel (work, planes, i, full);

  map = reduction_map (work, &planes[COVERAGE]);
  for (int c = 0; c < MIN (output->n_components, 3); c++) {
    ref_component_clear (&out[c]);
    out[c] = full[c];
    full[c] = (RefComponent){ 0 };
    if (output->info.finfo->w_sub[c] > 0)
      reduce_chroma (work, &map, c, &out[c]);
    out[c].converted = TRUE;
    out[c].new_color_space = work->conversion.needed;
  }
  /* The picture's alpha is clipped before it meets the border's. */
  if (ref_has_alpha (&work->job->out)) {
    memcpy (
        out[REF_ALPHA].codes, full[REF_ALPHA].codes, size * sizeof (double));
    g_free (out[REF_ALPHA].slack);
    out[REF_ALPHA].slack = g_steal_pointer (&full[REF_ALPHA].slack);
  }

  for (int c = 0; c < 4; c++)
    ref_component_clear (&full[c]);
  for (int k = 0; k < N_PARTS; k++)
    ref_component_clear (&planes[k]);
}
