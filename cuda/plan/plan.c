/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/plan.h"

#include "plan/build-step.h"
#include "plan/filter/axis-setup.h"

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

/* Appends a step that reads the frame of the one before. Unless it @is_last, it
 * writes a new scratch frame. */
static CtsStep *
add_step (CtsPlan *plan, const CtsStepRequest *request, gboolean is_last,
    GError **error)
{
  const int index = plan->n_steps++;
  CtsStep *step = &plan->steps[index];

  if (!cts_step_build (step, request, error))
    return NULL;
  step->input = index ? step[-1].output : CTS_SLOT_INPUT;
  step->output = is_last ? CTS_SLOT_OUTPUT : CTS_SLOT_SCRATCH + index;
  plan->slots[step->input] = step->in;
  plan->slots[step->output] = step->out;
  return step;
}

/* A request in which pixels stay where they are. It sees @picture, widened to
 * whole pixels, or else the whole frame. */
static CtsStepRequest
still (CtsStepRequest request, const CtsGeometry *picture)
{
  CtsGeometry *geometry = &request.geometry;
  *geometry = (CtsGeometry){
    .picture_hi = { request.in.width, request.in.height },
    .address = { CTS_ADDRESS_CLAMP, CTS_ADDRESS_CLAMP },
    .to_input = CTS_MATRIX_IDENTITY,
  };
  for (int a = 0; picture && a < 2; a++) {
    geometry->picture_lo[a] = floor (picture->picture_lo[a] + CTS_TIE);
    geometry->picture_hi[a] = ceil (picture->picture_hi[a] - CTS_TIE);
  }
  request.settings.texture_memory = CTS_TEXTURE_AUTO;
  request.settings.read_mode = CTS_READ_ELEMENT_TYPE;
  request.settings.antialias = TRUE;
  request.lut = NULL;
  return request;
}

/* Gives @rest an input of linear RGB, and returns the request that makes it. */
static CtsStepRequest
split_linear_light (CtsStepRequest *rest)
{
  CtsStepRequest first = *rest;
  first.out = rest->in;
  first.out.format = cts_format_floats (rest->in.format->components[3].bits &&
      rest->out.format->components[3].bits);
  first.out.full_range = TRUE;
  first.shown = first.out;
  first.dither = FALSE;
  first.curve = rest->settings.linear_light->to_linear;

  rest->in = first.out;
  rest->curve = rest->settings.linear_light->from_linear;
  return still (first, &rest->geometry);
}

/* Gives @rest an output of 4:4:4, and returns the request that reduces it. */
static CtsStepRequest
split_chroma (CtsStepRequest *rest)
{
  CtsStepRequest last = *rest;
  last.in = rest->out;
  last.in.format = cts_format_find ("Y444_16LE");
  last.curve = NULL;
  last.settings.filter = CTS_FILTER_LINEAR;

  rest->out = last.in;
  rest->dither = FALSE;
  return still (last, NULL);
}

/* Whether linear light could change a sample. */
static gboolean
mixes_light (const CtsStepRequest *request)
{
  CtsStep plain;
  return cts_step_build (&plain, request, NULL) &&
      !(plain.kind == CTS_STEP_FILTER && cts_separable_is_copy (&plain));
}

/* Linear light must be made before the filter, and chroma can be reduced only
 * after a look-up table. */
static gboolean
add_steps (CtsPlan *plan, CtsStepRequest *job, GError **error)
{
  if (job->settings.linear_light && mixes_light (job)) {
    const CtsStepRequest first = split_linear_light (job);
    if (!add_step (plan, &first, FALSE, error))
      return FALSE;
  }
  if (!job->lut || !cts_format_is_subsampled (job->out.format))
    return (plan->mapping = add_step (plan, job, TRUE, error)) != NULL;

  const CtsStepRequest last = split_chroma (job);
  plan->mapping = add_step (plan, job, FALSE, error);
  return plan->mapping && add_step (plan, &last, TRUE, error);
}

CtsPlan *
cts_plan_new (const CtsSettings *settings, const CtsLayout *in,
    const CtsLayout *out, GError **error)
{
  if (!check_layout (in, "input", error) ||
      !check_layout (out, "output", error) ||
      !cts_settings_check (settings, error))
    return NULL;

  g_autoptr (CtsPlan) plan = g_atomic_rc_box_new0 (CtsPlan);
  CtsStepRequest job = {
    .settings = *settings,
    .in = beside (in, out),
    .out = beside (out, in),
    .dither = settings->dither &&
        out->format->components[0].bits < in->format->components[0].bits,
    .lut = settings->lut,
  };
  job.out.scan = in->scan;
  job.shown = job.out;
  cts_settings_keep (&plan->settings, settings);
  if (!cts_geometry_init (&job.geometry, settings, in, out, error) ||
      !add_steps (plan, &job, error))
    return NULL;

  const CtsStep *step = plan->mapping;
  plan->choices = (CtsChoices){
    .identity = plan->n_steps == 1 && cts_step_is_identity (step),
    .separable = step->kind == CTS_STEP_FILTER,
    .filter = step->filter,
    .read_mode = step->read_mode,
    .texture_memory = step->texture_memory,
  };
  return g_steal_pointer (&plan);
}

CtsPlan *
cts_plan_ref (CtsPlan *plan)
{
  return g_atomic_rc_box_acquire (plan);
}

static void
clear_plan (gpointer plan)
{
  cts_settings_keep (&((CtsPlan *) plan)->settings, &(CtsSettings){ 0 });
}

void
cts_plan_unref (CtsPlan *plan)
{
  g_atomic_rc_box_release_full (plan, clear_plan);
}

const CtsChoices *
cts_plan_get_choices (const CtsPlan *plan)
{
  return &plan->choices;
}
