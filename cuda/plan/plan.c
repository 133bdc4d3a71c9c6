/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lays one stage out as passes, and settles its `auto` values. */
#include "plan/steps.h"

/* Luma and chroma that share words are written by different passes, so each
 * byte has a store of its own. */
static void
init_byte_stores (CtsPass *pass, const CtsFormat *format, int first, int last)
{
  for (int c = first; c <= last; c++) {
    CtsStore *store = &pass->stores[pass->n_stores++];
    *store = (CtsStore){ .size_bytes = 1,
      .step_bytes = format->fields[c].word_bytes,
      .offset_bytes = format->fields[c].shift / 8 };
    store->factor[c] = 1;
  }
}

/* Gathers components @first to @last of the output into one store a plane. */
static void
init_stores (CtsPass *pass, const CtsFormat *format, int first, int last)
{
  for (int c = first; c <= last; c++) {
    CtsField field = format->fields[c];
    if (!field.bits)
      continue;
    CtsStore *store = pass->stores;
    while (store < pass->stores + pass->n_stores && store->plane != field.plane)
      store++;
    if (store == pass->stores + pass->n_stores) {
      pass->n_stores++;
      store->plane = field.plane;
      store->size_bytes = store->step_bytes = field.word_bytes;
      /* A spare byte is written as opaque; spare bits of deep words as 0. */
      store->fill = field.bits == 8 ? ~0u >> (32 - 8 * field.word_bytes) : 0;
    }
    store->factor[c] = 1u << field.shift;
    store->fill &= ~(0xffu << field.shift);
  }
}

/* Whether component 0 shares no word with the others. */
static gboolean
has_separate_luma (const CtsFormat *format)
{
  return cts_format_is_subsampled (format) || !format->fields[1].bits ||
      format->fields[0].plane != format->fields[1].plane;
}

static void
add_pass (CtsPlan *plan, CtsPassKind kind, int first, int last)
{
  CtsPass *pass = &plan->passes[plan->n_passes++];
  const gboolean split = cts_format_is_subsampled (plan->in.format);

  pass->kind = kind;
  pass->width =
      cts_div_up (plan->out.width, cts_format_sub (plan->out.format, first, 0));
  pass->height = cts_div_up (plan->out.height,
      cts_format_sub (plan->out.format, first, 1) *
          (cts_layout_is_one_field (&plan->out) ? 2 : 1));
  if (cts_format_is_subsampled (plan->out.format) &&
      cts_layout_n_planes (&plan->out) == 1)
    init_byte_stores (pass, plan->out.format, first, last);
  else
    init_stores (pass, plan->out.format, first, last);

  if (kind == CTS_PASS_FULL && plan->in.format->fields[1].bits && !split)
    pass->sources[CTS_SOURCE_MAIN].count = plan->color.has_alpha ? 4 : 3;
  else if (kind != CTS_PASS_CHROMA)
    pass->sources[CTS_SOURCE_MAIN].count = 1;
  if (kind == CTS_PASS_CHROMA || (kind == CTS_PASS_FULL && split))
    pass->sources[CTS_SOURCE_CHROMA].count = 2;
}

/* Luma and chroma go their own ways where nothing joins them: no word, no
 * matrix and no alpha. */
static void
add_passes (CtsPlan *plan)
{
  const CtsFormat *out = plan->out.format;
  const CtsColor *color = &plan->color;
  gboolean apart = !color->mixes && !plan->grade.active &&
      !out->fields[3].bits && has_separate_luma (plan->in.format) &&
      has_separate_luma (out);

  if (!apart && !cts_format_is_subsampled (out)) {
    add_pass (plan, CTS_PASS_FULL, 0, 3);
    return;
  }
  add_pass (plan, apart ? CTS_PASS_LUMA : CTS_PASS_FULL, 0, 0);
  if (out->fields[1].bits)
    add_pass (plan,
        apart && color->has_chroma ? CTS_PASS_CHROMA : CTS_PASS_FULL, 1, 2);
}

static gboolean
choose_texture_memory (CtsPlan *plan, CtsSettings *settings, GError **error)
{
  /* An array reads a little faster in warps, but never repays the copy, and
   * cannot hold texels of 3 bytes. */
  plan->choices.texture_memory = settings->texture_memory;
  if (settings->texture_memory == CTS_TEXTURE_AUTO ||
      (settings->texture_memory == CTS_TEXTURE_ARRAY &&
          plan->in.format->fields[0].word_bytes == 3))
    plan->choices.texture_memory = CTS_TEXTURE_PITCH;
  if (settings->texture_memory != CTS_TEXTURE_MIPMAP)
    return TRUE;

  if (settings->read_mode == CTS_READ_ELEMENT_TYPE)
    return cts_refuse (error,
        "texture-memory=mipmap interpolates in the texture unit, which "
        "read-mode=element-type rules out");
  if (settings->filter != CTS_FILTER_AUTO &&
      settings->filter != CTS_FILTER_LINEAR)
    return cts_refuse (
        error, "texture-memory=mipmap needs filter-mode=auto or linear");
  /* What stands in for it on the CPU. */
  settings->filter = CTS_FILTER_LINEAR;
  settings->antialias = TRUE;
  return TRUE;
}

static void
choose_read_mode (CtsPlan *plan, const CtsSettings *settings)
{
  plan->read_mode_forced = settings->read_mode != CTS_READ_AUTO;
  gboolean allowed = settings->read_mode == CTS_READ_NORMALIZED_FLOAT ||
      (settings->read_mode == CTS_READ_AUTO && !settings->antialias &&
          plan->in.format->fields[0].bits == 8 &&
          plan->out.format->fields[0].bits == 8);

  const gboolean has_channels = cts_format_has_channels (plan->in.format);
  plan->interpolate = allowed && has_channels && !plan->grade.active &&
      plan->choices.filter == CTS_FILTER_LINEAR &&
      (plan->choices.separable ? cts_separable_can_interpolate (plan)
                               : !settings->antialias);
  plan->choices.read_mode =
      has_channels ? settings->read_mode : CTS_READ_ELEMENT_TYPE;
  if (settings->read_mode == CTS_READ_AUTO)
    plan->choices.read_mode =
        plan->interpolate || settings->texture_memory == CTS_TEXTURE_MIPMAP
        ? CTS_READ_NORMALIZED_FLOAT
        : CTS_READ_ELEMENT_TYPE;
}

/* Fields are a moment apart, so they must stay in their own rows. */
static gboolean
check_scan (const CtsPlan *plan, GError **error)
{
  if (plan->in.scan == CTS_SCAN_PROGRESSIVE)
    return TRUE;
  if (!plan->choices.separable || plan->transposed)
    return cts_refuse (error,
        "The video is interlaced, and this %s would mix its fields: "
        "deinterlace it first",
        plan->choices.separable ? "quarter turn" : "warp");
  if (plan->choices.texture_memory == CTS_TEXTURE_MIPMAP)
    return cts_refuse (error,
        "The video is interlaced, and texture-memory=mipmap would mix its "
        "fields: deinterlace it first");
  return TRUE;
}

static gboolean
init_plan (CtsPlan *plan, const CtsStage *stage, GError **error)
{
  const CtsLayout *in = &plan->in, *out = &plan->out;
  CtsChoices *choices = &plan->choices;
  CtsSettings settings = stage->settings;
  if (!choose_texture_memory (plan, &settings, error))
    return FALSE;

  choices->separable = cts_separable_accepts (plan);
  choices->filter = settings.filter;
  if (settings.filter == CTS_FILTER_AUTO)
    choices->filter =
        choices->separable ? CTS_FILTER_LANCZOS : CTS_FILTER_CUBIC;

  cts_color_init (plan, stage);
  add_passes (plan);
  cts_warp_init (plan, &settings);
  if ((choices->separable && !cts_separable_init (plan, &settings, error)) ||
      !check_scan (plan, error))
    return FALSE;
  choose_read_mode (plan, &settings);
  choices->identity = choices->separable && in->format == out->format &&
      in->width == out->width && in->height == out->height &&
      !in->full_range == !out->full_range && !plan->color.mixes &&
      !plan->grade.active && cts_separable_is_identity (plan);
  return TRUE;
}

CtsPlan *
cts_stage_plan (const CtsStage *stage, GError **error)
{
  CtsPlan *plan = g_atomic_rc_box_new0 (CtsPlan);
  plan->in = stage->in;
  plan->out = stage->out;
  plan->geometry = stage->geometry;
  plan->map =
      stage->geometry.camera.table ? cts_map_ref (stage->settings.map) : NULL;
  plan->curve = stage->curve;
  plan->curve_owner =
      stage->curve ? cts_curve_ref (stage->settings.linear_light) : NULL;
  plan->lut = stage->lut ? cts_lut_ref (stage->lut) : NULL;
  if (!init_plan (plan, stage, error))
    g_clear_pointer (&plan, cts_plan_unref);
  return plan;
}

CtsPlan *
cts_plan_ref (CtsPlan *plan)
{
  return g_atomic_rc_box_acquire (plan);
}

static void
clear_plan (gpointer data)
{
  CtsPlan *plan = data;
  for (int side = 0; side < CTS_N_NEIGHBOURS; side++)
    g_clear_pointer (&plan->neighbours[side], cts_plan_unref);
  g_clear_pointer (&plan->curve_owner, cts_curve_unref);
  g_clear_pointer (&plan->lut, cts_lut_unref);
  g_clear_pointer (&plan->map, cts_map_unref);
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
