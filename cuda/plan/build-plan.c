/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Splits a job into a plan's steps. */
#include <string.h>

#include "plan/build-step.h"
#include "plan/color/space.h"
#include "plan/convert-setup.h"
#include "plan/ends.h"
#include "plan/filter/axis-setup.h"
#include "plan/reduction.h"
#include "plan/staging.h"

/* A plan's memory, in inputs and outputs together. Tables, padding and the
 * device's copies of frames in system memory take it up to 5. */
#define MOST_FRAMES 3.5
/* A step may always have this much of its own input. */
#define LEAST_FRAMES .1

static gboolean
check_layout (const CtsLayout *layout, const char *side, GError **error)
{
  const char *fault = NULL;
  if (!layout->format)
    fault = "its format is not supported";
  else if (MIN (layout->width, layout->height) < 1 ||
      MAX (layout->width, layout->height) > CTS_MAX_SIDE)
    fault = "each side must be from 1 to " G_STRINGIFY (CTS_MAX_SIDE);
  else if ((gint64) layout->width * layout->height > CTS_MAX_PIXELS)
    fault = "a frame may have 2^28 pixels at most";
  else if (layout->par_n < 1 || layout->par_d < 1)
    fault = "its pixel aspect ratio must be positive";
  else if (layout->space.transfer > CTS_TRANSFER_BT601 ||
      layout->space.primaries > CTS_PRIMARIES_EBU3213)
    fault = "its transfer or its primaries are not known";
  else if (layout->format->model != CTS_MODEL_RGB &&
      !(layout->kr > 0 && layout->kb > 0 && layout->kr + layout->kb < 1))
    fault = "it has no valid colour matrix";

  if (fault)
    g_set_error (error, CTS_ERROR, CTS_ERROR_LAYOUT,
        "The %s of %dx%d cannot be used: %s", side, layout->width,
        layout->height, fault);
  return !fault;
}

/* Grey has no matrix of its own: beside YUV it is that stream's luma. */
static CtsLayout
beside (const CtsLayout *layout, const CtsLayout *other)
{
  CtsLayout result = *layout;
  if (layout->format->model == CTS_MODEL_GRAY &&
      other->format->model == CTS_MODEL_YUV) {
    result.kr = other->kr;
    result.kb = other->kb;
  }
  return result;
}

/* Whether light in 16 bits, rounded before the filter and after it, could be
 * off by half a code of the output. The curve's slope at black magnifies that
 * error, and a LUT's may be 8 times as steep. */
static gboolean
light_needs_floats (const CtsStepRequest *job)
{
  const CtsCurve curve = cts_layout_get_curve (&job->in);
  const int bits = MIN (cts_layout_needed_bits (&job->shown), 12);
  const float error = 1.25f * 0x1p-16f * curve.slope;
  return curve.toe == 0 || cts_request_keeps_alpha (job) ||
      ldexpf (error, bits + (job->settings.lut ? 3 : 0)) > .5f;
}

/* Gives @rest an input of linear light, and returns the request that makes it.
 */
static CtsStepRequest
split_linear_light (CtsStepRequest *rest)
{
  CtsStepRequest first = *rest;
  const gboolean is_gray = rest->in.format->model == CTS_MODEL_GRAY;

  first.out = rest->in;
  first.out.format =
      cts_format_scratch (is_gray ? CTS_MODEL_GRAY : CTS_MODEL_RGB,
          cts_request_keeps_alpha (rest), light_needs_floats (rest));
  first.out.full_range = TRUE;
  first.dither = first.recolors = FALSE;
  first.to_linear = TRUE;
  cts_request_hold_still (&first, rest->geometry.cropped_lo,
      rest->geometry.cropped_hi, CTS_ADDRESS_CLAMP);

  rest->in = first.out;
  rest->from_linear = TRUE;
  return first;
}

/* Gives @rest an output of 4:4:4 and no colour operations, and returns the
 * request that finishes it. @plain is the job as one step. */
static CtsStepRequest
split_color (CtsStepRequest *rest, const CtsStep *plain)
{
  const CtsComponent first = rest->in.format->components[0];
  const gboolean floats = cts_component_is_float (first);
  const double origin[2] = { 0, 0 },
               size[2] = { rest->out.width, rest->out.height };
  CtsStepRequest last = *rest;
  double lo[2], hi[2];

  last.in.format = cts_format_scratch (
      rest->in.format->model, cts_request_keeps_alpha (rest), floats);
  last.in.width = rest->out.width;
  last.in.height = rest->out.height;
  last.in.scan = rest->out.scan;
  /* Linear light is clipped anyway. */
  last.in.widened_bits = floats || rest->from_linear ? 0 : first.bits;
  last.in.has_coverage = plain->kind == CTS_STEP_WARP ||
      plain->texture_memory == CTS_TEXTURE_MIPMAP ||
      !cts_separable_find_shown (plain, lo, hi);
  cts_request_hold_still (&last, last.in.has_coverage ? origin : lo,
      last.in.has_coverage ? size : hi, CTS_ADDRESS_AUTO);

  rest->out = last.in;
  rest->isolates = TRUE;
  rest->dither = rest->from_linear = rest->recolors = FALSE;
  return last;
}

/* A step that is the same for every region. */
static gboolean
add_shared (CtsPlan *plan, CtsStepRequest request, GError **error)
{
  plan->n_shared++;
  return cts_plan_add_step (plan, &request, FALSE, error) != NULL;
}

/* One step applies the map. Linear light and a staged or reduced copy are made
 * before that, and all other colour operations come after it. */
static gboolean
add_steps (CtsPlan *plan, CtsStepRequest *job, GError **error)
{
  const CtsSettings *settings = &job->settings;
  const gboolean recolors = cts_request_needs_recoloring (job);

  if (!(plan->mapping = cts_plan_add_step (plan, job, TRUE, error)))
    return FALSE;
  const gboolean mixes_light = settings->linear_light &&
      (plan->mapping->kind == CTS_STEP_WARP ||
          !cts_separable_is_copy (plan->mapping));
  const gboolean has_ops = recolors || mixes_light;
  /* Two passes could write packed 4:2:2 only a byte at a time. */
  const gboolean packs = !has_ops && plan->mapping->kind != CTS_STEP_CONVERT &&
      job->out.format->sub_x > 1 && cts_layout_n_planes (&job->out) == 1;
  const double ratio = cts_reduction_find_ratio (job, plan->mapping);
  job->recolors = recolors;
  const CtsStaging staging =
      mixes_light ? CTS_STAGING_NONE : cts_staging_choose (job, plan->mapping);
  if (!has_ops && !packs && !staging && ratio == 0)
    return TRUE;

  const CtsStep plain = *plan->mapping;
  plan->n_steps--;
  if (recolors && !mixes_light && cts_step_is_still (&plain))
    return cts_plan_add_step (plan, job, TRUE, error) != NULL;
  if ((mixes_light && !add_shared (plan, split_linear_light (job), error)) ||
      (staging &&
          !add_shared (plan, cts_staging_split (job, &plain, staging), error)))
    return FALSE;
  const CtsStepRequest last = has_ops ? split_color (job, &plain) : *job;
  if (packs)
    job->out.format = cts_format_find ("NV16");
  if (ratio > 0) {
    const CtsStepRequest first = cts_reduction_split (job, &plain, ratio);
    if (!cts_plan_add_step (plan, &first, FALSE, error))
      return FALSE;
  }
  plan->mapping = cts_plan_add_step (plan, job, !has_ops && !packs, error);
  if (plan->mapping && packs)
    cts_plan_add_packing (plan);
  return plan->mapping &&
      (!has_ops || cts_plan_add_step (plan, &last, TRUE, error));
}

static gboolean
add_batch_steps (CtsPlan *plan, CtsStepRequest *job, GError **error)
{
  job->recolors = cts_request_needs_recoloring (job);
  if (job->settings.linear_light &&
      !add_shared (plan, split_linear_light (job), error))
    return FALSE;
  job->is_batch = TRUE;
  plan->mapping = cts_plan_add_step (plan, job, TRUE, error);
  return plan->mapping != NULL;
}

/* Scratch frames take their part first, and filter steps share the rest. */
static void
share_memory (CtsPlan *plan)
{
  double spare = 0;
  int n_filters = 0;

  for (int slot = 0; slot < plan->n_slots; slot++)
    spare += (slot < CTS_SLOT_SCRATCH ? MOST_FRAMES : -1) *
        (double) cts_layout_count_bytes (&plan->slots[slot]);
  for (int i = 0; i < plan->n_steps; i++)
    n_filters += plan->steps[i].kind == CTS_STEP_FILTER;
  for (int i = 0; i < plan->n_steps; i++)
    plan->steps[i].spare_bytes =
        (gsize) MAX (spare,
            LEAST_FRAMES *
                (double) cts_layout_count_bytes (&plan->steps[i].in)) /
        MAX (n_filters, 1);
}

/* Only it follows read-mode. */
static const CtsStep *
find_reading_step (const CtsPlan *plan)
{
  const CtsStep *step = plan->steps;
  while (step != plan->mapping && step->n_passes == 0)
    step++;
  return step;
}

static CtsPlan *
make_plan (const CtsSettings *settings, const CtsLayout *in,
    const CtsLayout *out, gboolean is_batch, GError **error)
{
  if (!check_layout (in, "input", error) ||
      !check_layout (out, "output", error) ||
      !cts_settings_check (settings, error))
    return NULL;

  /* An animation plans at every frame, and uses few of the steps. */
  g_autoptr (CtsPlan) plan = g_atomic_rc_box_new (CtsPlan);
  memset (plan, 0, offsetof (CtsPlan, steps));
  CtsStepRequest job = {
    .settings = *settings,
    .in = beside (in, out),
    .out = beside (out, in),
    .dither = settings->dither &&
        out->format->components[0].bits < in->format->components[0].bits,
  };
  job.out.scan = settings->deinterlace && cts_layout_is_one_field (in)
      ? CTS_SCAN_PROGRESSIVE
      : in->scan;
  const CtsAddSteps add_middle = is_batch ? add_batch_steps : add_steps;
  cts_plan_add_slot (plan, &job.in);
  cts_plan_add_slot (plan, &job.out);
  job.source = job.in;
  job.shown = job.out;
  cts_settings_keep (&plan->settings, settings);
  if (!cts_geometry_init (&job.geometry, settings, in, out, error) ||
      !(cts_request_needs_ends (&job)
              ? cts_plan_add_with_ends (plan, &job, is_batch, add_middle, error)
              : add_middle (plan, &job, error)))
    return NULL;

  const CtsStep *step = plan->mapping;
  share_memory (plan);
  plan->choices = (CtsChoices){
    .identity = plan->choices.identity ||
        (plan->n_steps == 1 && cts_step_is_identity (step)),
    .separable = step->kind != CTS_STEP_WARP,
    .filter = step->filter,
    .read_mode = find_reading_step (plan)->read_mode,
    .texture_memory = step->texture_memory,
  };
  return g_steal_pointer (&plan);
}

CtsPlan *
cts_plan_new (const CtsSettings *settings, const CtsLayout *in,
    const CtsLayout *out, GError **error)
{
  return make_plan (settings, in, out, FALSE, error);
}

CtsPlan *
cts_plan_new_batched (const CtsPlan *plan, GError **error)
{
  return make_plan (&plan->settings, &plan->slots[CTS_SLOT_INPUT],
      &plan->slots[CTS_SLOT_OUTPUT], TRUE, error);
}
