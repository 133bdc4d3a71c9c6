/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a plan, and the stages around it where one launch cannot do the job:
 * linear light must be made before the filter, and chroma can be reduced only
 * after a look-up table. */
#include "plan/steps.h"

/* clang-format off */
G_DEFINE_QUARK (cts-error-quark, cts_error)
/* clang-format on */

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

/* A stage in which pixels stay where they are. It sees @picture, widened to
 * whole pixels, or else the whole frame. */
static CtsPlan *
new_still_stage (CtsStage *stage, const CtsGeometry *picture, GError **error)
{
  CtsGeometry *geometry = &stage->geometry;
  *geometry = (CtsGeometry){
    .picture_hi = { stage->in.width, stage->in.height },
    .address = { CTS_ADDRESS_CLAMP, CTS_ADDRESS_CLAMP },
    .to_input = CTS_MATRIX_IDENTITY,
  };
  for (int a = 0; picture && a < 2; a++) {
    geometry->picture_lo[a] = floor (picture->picture_lo[a] + CTS_TIE);
    geometry->picture_hi[a] = ceil (picture->picture_hi[a] - CTS_TIE);
  }
  stage->settings.texture_memory = CTS_TEXTURE_AUTO;
  stage->settings.read_mode = CTS_READ_ELEMENT_TYPE;
  stage->settings.antialias = TRUE;
  stage->lut = NULL;
  return cts_stage_plan (stage, error);
}

/* Gives @main an input of linear RGB, and returns the stage that makes it. */
static CtsPlan *
split_linear_light (CtsStage *main, GError **error)
{
  const gboolean alpha =
      main->in.format->fields[3].bits && main->out.format->fields[3].bits;
  CtsStage before = *main;
  before.out = main->in;
  before.out.format = cts_format_floats (alpha);
  before.out.full_range = TRUE;
  before.shown = before.out;
  before.dither = FALSE;
  before.curve = main->settings.linear_light->to_linear;

  main->in = before.out;
  main->curve = main->settings.linear_light->from_linear;
  return new_still_stage (&before, &main->geometry, error);
}

/* Gives @main an output of 4:4:4, and returns the stage that reduces it. */
static CtsPlan *
split_chroma (CtsStage *main, GError **error)
{
  CtsStage after = *main;
  after.in = main->out;
  after.in.format = cts_format_find ("Y444_16LE");
  after.curve = NULL;
  after.settings.filter = CTS_FILTER_LINEAR;

  main->out = after.in;
  main->dither = FALSE;
  return new_still_stage (&after, NULL, error);
}

/* Whether linear light could change a sample. */
static gboolean
mixes_light (const CtsStage *stage)
{
  g_autoptr (CtsPlan) plain = cts_stage_plan (stage, NULL);
  return plain && !(plain->choices.separable && cts_separable_is_copy (plain));
}

static CtsPlan *
plan_stages (CtsStage *main, GError **error)
{
  g_autoptr (CtsPlan) before = NULL;
  g_autoptr (CtsPlan) after = NULL;
  if (main->settings.linear_light && mixes_light (main) &&
      !(before = split_linear_light (main, error)))
    return NULL;
  if (main->lut && cts_format_is_subsampled (main->out.format) &&
      !(after = split_chroma (main, error)))
    return NULL;

  CtsPlan *plan = cts_stage_plan (main, error);
  if (plan) {
    plan->neighbours[CTS_BEFORE] = g_steal_pointer (&before);
    plan->neighbours[CTS_AFTER] = g_steal_pointer (&after);
  }
  return plan;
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

CtsPlan *
cts_plan_new (const CtsSettings *settings, const CtsLayout *in,
    const CtsLayout *out, GError **error)
{
  if (!check_layout (in, "input", error) ||
      !check_layout (out, "output", error) ||
      !cts_settings_check (settings, error))
    return NULL;

  CtsStage main = {
    .settings = *settings,
    .in = beside (in, out),
    .out = beside (out, in),
    .shown = beside (out, in),
    .dither = settings->dither &&
        out->format->fields[0].bits < in->format->fields[0].bits,
    .lut = settings->lut,
  };
  main.out.scan = main.shown.scan = in->scan;
  return cts_geometry_init (&main.geometry, settings, in, out, error)
      ? plan_stages (&main, error)
      : NULL;
}
