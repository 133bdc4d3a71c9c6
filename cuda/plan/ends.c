/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/ends.h"

#include "plan/build-step.h"

#define ALPHA 3

/* Alpha can weigh colour only on one grid. So such a format is I420 to the
 * other steps, or else is made 4:4:4 for them. */
static gboolean
has_finer_alpha (const CtsFormat *format)
{
  return cts_format_is_subsampled (format) && format->components[ALPHA].bits;
}

/* What the other steps take in place of @format. */
static const CtsFormat *
plain_format (const CtsFormat *format)
{
  if (has_finer_alpha (format))
    return cts_format_find ("I420");
  if (!cts_format_get_packing (format))
    return format;
  return cts_format_is_subsampled (format)
      ? cts_format_find ("I422_10LE")
      : cts_format_deep_alpha (format->model);
}

gboolean
cts_request_needs_ends (const CtsStepRequest *job)
{
  return job->in.scan != job->out.scan ||
      plain_format (job->in.format) != job->in.format ||
      plain_format (job->out.format) != job->out.format;
}

static CtsStep *
add_word_step (CtsPlan *plan, CtsStepKind kind, int input, int output)
{
  CtsStep *step = &plan->steps[plan->n_steps++];
  *step = (CtsStep){ .kind = kind,
    .input = input,
    .output = output,
    .in = plan->slots[input],
    .out = plan->slots[output],
    .texture_memory = CTS_TEXTURE_PITCH };
  return step;
}

/* Deinterlacing */

/* Rows outside the crop meta are a decoder's padding. */
static CtsFieldPlane
field_plane (const CtsLayout *frame, int p, CtsRect window)
{
  CtsFieldPlane plane = { .row_bytes = cts_layout_row_bytes (frame, p),
    .rows = cts_layout_rows (frame, p) };
  const int sub = plane.rows < frame->height ? 2 : 1;
  const int lo = window.y / sub;
  const int hi =
      window.height ? cts_div_up (window.y + window.height, sub) : plane.rows;

  for (int parity = 0; parity < 2; parity++) {
    plane.last[parity] = MAX (hi - 1 - parity, 0) / 2;
    plane.first[parity] = MIN ((lo + 1 - parity) / 2, plane.last[parity]);
  }
  return plane;
}

static CtsStep *
add_deinterlacing (CtsPlan *plan, int output)
{
  CtsStep *step =
      add_word_step (plan, CTS_STEP_DEINTERLACE, CTS_SLOT_INPUT, output);
  CtsDeinterlace *own = &step->deinterlace;
  const CtsLanes lanes = own->lanes = cts_format_get_lanes (step->in.format);

  own->used = ~0u;
  if (lanes.bytes == 2)
    own->used = 0x10001u * (((1u << lanes.bits) - 1) << lanes.shift);
  else if (lanes.bytes == 4 && !step->in.format->components[ALPHA].bits)
    own->used >>= 2;
  own->n_planes = cts_layout_n_planes (&step->out);
  for (int p = 0; p < own->n_planes; p++)
    own->planes[p] = field_plane (&step->out, p, plan->settings.crop_meta);
  return step;
}

/* It would hand on the input's spare byte, which must become 255. */
static gboolean
has_spare_byte (const CtsFormat *format)
{
  return format->components[0].word_bytes == 4 &&
      format->components[0].bits == 8 && !format->components[ALPHA].bits;
}

/* Whether the step that applies the map can scale the field itself. */
static gboolean
reads_field (const CtsStepRequest *job, const CtsStep *plain)
{
  const CtsSettings *settings = &job->settings;
  return settings->deinterlace_method == CTS_DEINTERLACE_BOB &&
      plain->kind != CTS_STEP_WARP && !plain->transposed &&
      plain->texture_memory != CTS_TEXTURE_MIPMAP && !settings->linear_light &&
      !settings->has_region;
}

/* Formats */

static void
add_repacking (CtsPlan *plan, int input, int output)
{
  CtsStep *step = add_word_step (plan, CTS_STEP_REPACK, input, output);
  const CtsPacking *in = cts_format_get_packing (step->in.format);
  const CtsPacking *packing =
      in ? in : cts_format_get_packing (step->out.format);
  CtsRepack *own = &step->repack;

  *own = (CtsRepack){ .kind = CTS_REPACK_PIXELS,
    .packs = !in,
    .packing = *packing,
    .width = step->out.width,
    .rows = cts_layout_rows (&step->out, 0) };
  if (cts_format_is_subsampled (step->in.format))
    own->kind = packing->lanes.bytes == 4 ? CTS_REPACK_TENS : CTS_REPACK_PAIRS;
  own->n_groups = cts_div_up (own->width, cts_repack_group_pixels (own->kind));
}

void
cts_plan_add_packing (CtsPlan *plan)
{
  CtsStep *step = add_word_step (
      plan, CTS_STEP_REPACK, cts_plan_last_slot (plan), CTS_SLOT_OUTPUT);

  step->repack = (CtsRepack){ .kind = CTS_REPACK_BYTES,
    .packs = true,
    .width = step->out.width,
    .rows = cts_layout_rows (&step->out, 0),
    .n_groups = cts_div_up (step->out.width, 2) };
  for (int c = 0; c < 3; c++)
    step->repack.byte_shifts[c] = step->out.format->components[c].shift;
}

/* Gives the frame that the last step wrote the alpha in @input, if it @has_any.
 */
static void
add_alpha (CtsPlan *plan, int input, gboolean has_any)
{
  CtsStep *step =
      add_word_step (plan, CTS_STEP_REPACK, input, cts_plan_last_slot (plan));

  step->repack = (CtsRepack){ .kind = CTS_REPACK_ALPHA,
    .alpha_bytes = { has_any ? step->in.format->components[ALPHA].word_bytes
                             : 0,
        step->out.format->components[ALPHA].word_bytes },
    .width = step->out.width,
    .rows = cts_layout_rows (&step->out, 0),
    .n_groups = step->out.width };
}

/* Adds a step that changes only the format, within @lo to @hi, and then the
 * step for its alpha. */
static gboolean
add_regridding (CtsPlan *plan, CtsStepRequest *still, const double lo[2],
    const double hi[2], gboolean is_last, GError **error)
{
  const int input = cts_plan_last_slot (plan);

  cts_request_hold_still (still, lo, hi, CTS_ADDRESS_CLAMP);
  still->source = still->in;
  still->shown = still->out;
  still->settings.read_mode = CTS_READ_ELEMENT_TYPE;
  const CtsStep *step = cts_plan_add_step (plan, still, is_last, error);
  if (!step)
    return FALSE;
  if (!is_last)
    plan->slots[step->output].format = cts_format_deep_alpha (CTS_MODEL_YUV);
  add_alpha (plan, input, TRUE);
  return TRUE;
}

static gboolean
add_enlarging (CtsPlan *plan, CtsStepRequest *middle, GError **error)
{
  CtsStepRequest first = *middle;

  first.out = first.in;
  first.out.format = cts_format_find ("Y444_16LE");
  first.dither = FALSE;
  middle->in.format = cts_format_deep_alpha (CTS_MODEL_YUV);
  return add_regridding (plan, &first, middle->geometry.cropped_lo,
      middle->geometry.cropped_hi, FALSE, error);
}

/* Has the last step write a scratch frame of @layout, and not the output. */
static int
divert_output (CtsPlan *plan, const CtsLayout *layout)
{
  return plan->steps[plan->n_steps - 1].output =
             cts_plan_add_slot (plan, layout);
}

static gboolean
add_reducing (CtsPlan *plan, const CtsStepRequest *job, GError **error)
{
  const double origin[2] = { 0, 0 },
               size[2] = { job->out.width, job->out.height };
  CtsStepRequest last = *job;

  last.in = job->out;
  last.in.format = cts_format_deep_alpha (CTS_MODEL_YUV);
  divert_output (plan, &last.in);
  last.in.format = cts_format_find ("Y444_16LE");
  last.out.format = plain_format (job->out.format);
  return add_regridding (plan, &last, origin, size, TRUE, error);
}

/* The whole */

/* With frames that every step can read and write, and no fields to join. */
static CtsStepRequest
make_plain (const CtsStepRequest *job)
{
  CtsStepRequest plain = *job;

  plain.in.format = plain_format (job->in.format);
  plain.out.format = plain_format (job->out.format);
  plain.in.scan = job->out.scan;
  plain.source = plain.in;
  plain.shown = plain.out;
  return plain;
}

/* The one step stands for the identity's map too. */
static void
only_deinterlace (CtsPlan *plan, const CtsStep *plain)
{
  CtsStep *step = add_deinterlacing (plan, CTS_SLOT_OUTPUT);

  step->geometry = plain->geometry;
  step->filter = plain->filter;
  step->read_mode = CTS_READ_ELEMENT_TYPE;
  plan->mapping = step;
}

gboolean
cts_plan_add_with_ends (CtsPlan *plan, const CtsStepRequest *job,
    gboolean is_batch, CtsAddSteps add_middle, GError **error)
{
  const CtsFormat *in = job->in.format, *out = job->out.format;
  CtsStepRequest middle = make_plain (job);
  CtsStep plain;

  if (!cts_step_build (&plain, &middle, error))
    return FALSE;
  const gboolean is_copy = in == out && !is_batch &&
      cts_step_is_identity (&plain) && !cts_request_needs_recoloring (job);
  const gboolean enlarges =
      has_finer_alpha (in) && out->components[ALPHA].bits && !is_copy;
  const gboolean reduces = has_finer_alpha (out) && !is_copy &&
      (in->components[ALPHA].bits || job->settings.border_argb >> 24 < 255);

  if (job->in.scan == job->out.scan) {
    plan->choices.identity = is_copy;
  } else if (!is_batch && !has_finer_alpha (in) && reads_field (job, &plain)) {
    middle.in.scan = job->in.scan;
  } else if (is_copy && !has_spare_byte (in)) {
    only_deinterlace (plan, &plain);
    return TRUE;
  } else {
    CtsLayout frame = job->in;
    frame.scan = CTS_SCAN_PROGRESSIVE;
    add_deinterlacing (plan, cts_plan_add_slot (plan, &frame));
  }

  const int frame = cts_plan_last_slot (plan);
  if (cts_format_get_packing (in))
    add_repacking (plan, frame, cts_plan_add_slot (plan, &middle.in));
  if (enlarges && !add_enlarging (plan, &middle, error))
    return FALSE;
  plan->n_shared = plan->n_steps;

  if (reduces) {
    middle.out.format = cts_format_deep_alpha (CTS_MODEL_YUV);
    middle.dither = FALSE;
  }
  middle.source = middle.in;
  middle.shown = middle.out;
  const CtsLayout made = middle.out;
  if (!add_middle (plan, &middle, error))
    return FALSE;

  if (reduces)
    return add_reducing (plan, job, error);
  if (has_finer_alpha (out))
    add_alpha (plan, frame, is_copy);
  else if (cts_format_get_packing (out))
    add_repacking (plan, divert_output (plan, &made), CTS_SLOT_OUTPUT);
  return TRUE;
}
