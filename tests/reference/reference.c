/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "reference.h"

#include "reference/color/nonlinear.h"
#include "weights.h"
#include "finer-alpha.h"

#include <math.h>
#include <string.h>

/* Filtered, then converted by one matrix */

static void
start_result (const RefWork *work, RefComponent *out)
{
  out->exact = g_malloc (ref_size_of (out));
  memset (out->exact, TRUE, ref_size_of (out));
  if (!work->map.separable) {
    out->widened = g_malloc0 (ref_size_of (out));
    out->slack = g_new0 (double, ref_size_of (out));
  }
}

static void
add_term (RefComponent *out, const RefComponent *term, double gain)
{
  for (gsize i = 0; i < ref_size_of (out); i++) {
    out->codes[i] += gain * term->codes[i];
    out->exact[i] &= term->exact[i];
    if (term->slack) {
      out->widened[i] |= term->widened[i];
      out->slack[i] += fabs (gain) * term->slack[i];
    }
  }
}

static void
make_alpha (const RefWork *work, RefComponent *out)
{
  const RefJob *job = work->job;
  double gain = (double) ref_max_code (&job->out, REF_ALPHA) /
      (ref_has_alpha (&job->in) ? ref_max_code (&job->in, REF_ALPHA) : 1);
  g_auto (RefComponent) term = ref_filter_component (work, REF_ALPHA, REF_ALPHA,
      (RefSource){
          .border = work->border[REF_ALPHA] / gain, .border_weight = 1 });

  start_result (work, out);
  add_term (out, &term, gain);
}

/* The output's component @c when the input's @k is @code and the others 0. */
static double
converted (const RefWork *work, int c, int k, double code)
{
  double codes[3] = { 0, 0, 0 };

  codes[k] = code;
  ref_to_rgb (&work->from, codes, codes);
  ref_from_rgb (&work->to, codes, codes);
  return codes[c];
}

static void
make_converted (const RefWork *work, int c, RefComponent *out)
{
  double offset = converted (work, c, 0, 0), border[3];
  int n_terms = 0;

  /* Rounded in the output's codes, but mixed in the input's. */
  ref_to_rgb (&work->to, work->border, border);
  ref_from_rgb (&work->from, border, border);

  start_result (work, out);
  for (int k = 0; k < 3; k++) {
    double span = work->from.codings[k].span;
    double swing = converted (work, c, k, span) - offset;
    gboolean present = k < work->input->n_components;
    g_auto (RefComponent) term = { 0 };

    if (fabs (swing) < REF_NOTHING ||
        (!present && fabs (swing * border[k]) < REF_NOTHING))
      continue;
    term = ref_filter_component (work, k, c,
        (RefSource){ NULL, work->weights, border[k], work->border_weight });
    add_term (out, &term, swing / span);
    n_terms += present;
  }

  out->converted = n_terms > 1 ||
      work->job->in.colorimetry.range != work->job->out.colorimetry.range;
  for (gsize i = 0; i < ref_size_of (out); i++) {
    out->codes[i] += offset;
    /* A mixture of components is no copy, but bars are still exact. */
    if (n_terms > 1 && fabs (out->codes[i] - work->border[c]) > REF_NOTHING)
      out->exact[i] = FALSE;
  }
}

/* The job */

/* Whether the input's @from lands sample on sample on the output's @onto. */
static gboolean
is_copied (const RefWork *work, int from, int onto)
{
  RefSampling sampling = ref_sampling_of (
      work->job, &work->map, MIN (from, work->input->n_components - 1), onto);

  return ref_scale_only_copies (&sampling);
}

static gboolean
only_copies (const RefWork *work)
{
  gboolean same_matrix =
      work->from.kr == work->to.kr && work->from.kb == work->to.kb;

  if (!work->map.separable || !is_copied (work, 0, 0))
    return FALSE;
  /* Under another matrix, luma too is made from chroma. */
  return GST_VIDEO_INFO_IS_GRAY (&work->job->out) ||
      (is_copied (work, 1, 1) && (same_matrix || is_copied (work, 1, 0)));
}

static void
find_border (RefWork *work)
{
  const GstVideoInfo *out = &work->job->out;
  const CtsSettings *settings = &work->job->settings;
  const RefConversion conversion = ref_border_conversion_of (work->job);
  double alpha = (settings->border_argb >> 24) / 255.0, *border = work->border;

  /* Colour is multiplied by the alpha that is stored, which may have 2 bits. */
  if (ref_has_alpha (out))
    alpha = round (alpha * ref_max_code (out, REF_ALPHA)) /
        ref_max_code (out, REF_ALPHA);
  for (int c = 0; c < 3; c++)
    border[c] = (settings->border_argb >> (16 - 8 * c) & 255) / 255.0;
  ref_convert (&conversion, border);
  if (settings->premultiplied_alpha && ref_has_alpha (out))
    for (int c = 0; c < 3; c++)
      border[c] *= alpha;
  ref_from_rgb (&work->to, border, border);
  border[REF_ALPHA] = alpha * ref_max_code (out, REF_ALPHA);
  for (int c = 0; c < (int) GST_VIDEO_INFO_N_COMPONENTS (out); c++)
    border[c] = fmin (round (border[c]), ref_max_code (out, c));
}

static void
find_weights (RefWork *work)
{
  const RefJob *job = work->job;

  work->border_weight = 1;
  if (!ref_has_alpha (&job->out) || job->settings.premultiplied_alpha ||
      ref_has_finer_alpha (&job->out))
    return;
  work->border_weight = ref_alpha_weight (
      work->border[REF_ALPHA] / ref_max_code (&job->out, REF_ALPHA));
  work->weights = ref_alpha_weights_new (work->input);
}

/* A pattern of under half a code leaves only whole codes as they are. */
static void
allow_dither (RefComponent *out)
{
  out->dithered = TRUE;
  for (gsize i = 0; i < ref_size_of (out); i++)
    if (fabs (out->codes[i] - round (out->codes[i])) > REF_NOTHING)
      out->exact[i] = FALSE;
}

RefImage *
ref_resample (const RefJob *job, const RefImage *input)
{
  if (ref_needs_regridding (job))
    return ref_resample_regridded (job, input);

  RefImage *output = ref_image_new (&job->out);
  RefWork work = { .job = job,
    .input = input,
    .map = ref_map_of (job),
    .from = ref_space_of (&job->in, &job->out),
    .to = ref_space_of (&job->out, &job->in),
    .conversion = ref_conversion_of (job) };
  int n_colors = MIN (output->n_components, 3);

  work.linear_light = job->linear_light && !only_copies (&work);
  find_border (&work);
  find_weights (&work);

  if (ref_has_alpha (&job->out))
    make_alpha (&work, &output->components[REF_ALPHA]);
  if (work.conversion.needed || job->lut || work.linear_light)
    ref_make_nonlinear (&work, output);
  else
    for (int c = 0; c < n_colors; c++)
      make_converted (&work, c, &output->components[c]);

  if (job->settings.dither &&
      ref_max_code (&job->out, 0) < ref_max_code (&job->in, 0))
    for (int c = 0; c < n_colors; c++)
      allow_dither (&output->components[c]);
  g_free (work.weights);
  return output;
}
