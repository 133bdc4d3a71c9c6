/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/build-step.h"

#include "plan/color/compile.h"
#include "plan/convert-setup.h"
#include "plan/error.h"
#include "plan/filter/axis-setup.h"
#include "plan/geometry/warp-setup.h"

/* Luma and chroma that share words are written by different passes, so each
 * byte has a store of its own. */
static void
init_byte_stores (CtsPass *pass, const CtsFormat *format, int first, int last)
{
  for (int c = first; c <= last; c++) {
    CtsStore *store = &pass->stores[pass->n_stores++];
    *store = (CtsStore){ .size_bytes = 1,
      .step_bytes = format->components[c].word_bytes,
      .offset_bytes = format->components[c].shift / 8 };
    store->factor[c] = 1;
  }
}

/* Gathers components @first to @last of the output into one store a plane. */
static void
init_stores (CtsPass *pass, const CtsFormat *format, int first, int last)
{
  for (int c = first; c <= last; c++) {
    CtsComponent component = format->components[c];
    if (!component.bits)
      continue;
    CtsStore *store = pass->stores;
    while (store < pass->stores + pass->n_stores &&
        store->plane != component.plane)
      store++;
    if (store == pass->stores + pass->n_stores) {
      pass->n_stores++;
      store->plane = component.plane;
      store->size_bytes = store->step_bytes = component.word_bytes;
      /* A spare byte is written as opaque; spare bits of deep words as 0. */
      store->fill =
          component.bits == 8 ? ~0u >> (32 - 8 * component.word_bytes) : 0;
    }
    store->factor[c] = 1u << component.shift;
    store->fill &= ~(0xffu << component.shift);
  }
}

/* Whether component 0 shares no word with the others. */
static gboolean
has_separate_luma (const CtsFormat *format)
{
  return cts_format_is_subsampled (format) || !format->components[1].bits ||
      format->components[0].plane != format->components[1].plane;
}

/* Kernels lay out a source's weights by the size of its words. */
static gboolean
has_wider_chroma (const CtsStep *step)
{
  const CtsComponent *components = step->in.format->components;
  return !step->color.has_alpha &&
      components[1].word_bytes > components[0].word_bytes;
}

static void
add_pass (CtsStep *step, CtsPassKind kind, int first, int last)
{
  CtsPass *pass = &step->passes[step->n_passes++];
  const gboolean split = cts_format_is_subsampled (step->geometry.is_reduced
                                 ? step->geometry.reduction.original.format
                                 : step->in.format) ||
      has_wider_chroma (step);

  pass->kind = kind;
  pass->width =
      cts_div_up (step->out.width, cts_format_sub (step->out.format, first, 0));
  pass->height = cts_div_up (step->out.height,
      cts_format_sub (step->out.format, first, 1) *
          (cts_layout_is_one_field (&step->out) ? 2 : 1));
  if (cts_format_is_subsampled (step->out.format) &&
      cts_layout_n_planes (&step->out) == 1)
    init_byte_stores (pass, step->out.format, first, last);
  else
    init_stores (pass, step->out.format, first, last);
  int n_components = 0;
  for (int c = first; c <= last; c++)
    n_components += step->out.format->components[c].bits > 0;
  pass->is_planar = pass->n_stores == n_components;

  if (kind == CTS_PASS_FULL && step->in.format->components[1].bits && !split)
    pass->sources[CTS_SOURCE_MAIN].count = step->color.has_alpha ? 4 : 3;
  else if (kind != CTS_PASS_CHROMA)
    pass->sources[CTS_SOURCE_MAIN].count = 1;
  if (kind == CTS_PASS_CHROMA || (kind == CTS_PASS_FULL && split))
    pass->sources[CTS_SOURCE_CHROMA].count = 2;
}

/* Luma and chroma go their own ways where nothing joins them: no word, no
 * matrix and no alpha. */
static void
add_passes (CtsStep *step)
{
  const CtsFormat *out = step->out.format;
  const CtsColor *color = &step->color;
  gboolean per_plane = !step->is_batch && !color->mixes && !step->ops.count &&
      !out->components[3].bits && has_separate_luma (step->in.format) &&
      has_separate_luma (out);

  if (!per_plane && !cts_format_is_subsampled (out)) {
    add_pass (step, CTS_PASS_FULL, 0, 3);
    return;
  }
  add_pass (step, per_plane ? CTS_PASS_LUMA : CTS_PASS_FULL, 0, 0);
  if (out->components[1].bits)
    add_pass (step,
        per_plane && color->has_chroma ? CTS_PASS_CHROMA : CTS_PASS_FULL, 1, 2);
}

static gboolean
choose_texture_memory (CtsStep *step, CtsSettings *settings, GError **error)
{
  /* An array reads a little faster in warps, but never repays the copy, and
   * cannot hold texels of 3 bytes. */
  step->texture_memory = settings->texture_memory;
  if (settings->texture_memory == CTS_TEXTURE_AUTO ||
      (settings->texture_memory == CTS_TEXTURE_ARRAY &&
          step->in.format->components[0].word_bytes == 3))
    step->texture_memory = CTS_TEXTURE_PITCH;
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
choose_read_mode (CtsStep *step, const CtsSettings *settings)
{
  step->read_mode_forced = settings->read_mode != CTS_READ_AUTO;
  gboolean allowed = settings->read_mode == CTS_READ_NORMALIZED_FLOAT ||
      (settings->read_mode == CTS_READ_AUTO && !settings->antialias &&
          step->in.format->components[0].bits == 8 &&
          step->out.format->components[0].bits == 8);

  const gboolean has_channels = cts_format_has_channels (step->in.format);
  step->interpolate = allowed && has_channels && !step->ops.count &&
      !step->color.isolates && step->filter == CTS_FILTER_LINEAR &&
      (step->kind == CTS_STEP_FILTER ? cts_separable_can_interpolate (step)
                                     : !settings->antialias);
  step->read_mode = has_channels ? settings->read_mode : CTS_READ_ELEMENT_TYPE;
  if (settings->read_mode == CTS_READ_AUTO)
    step->read_mode =
        step->interpolate || settings->texture_memory == CTS_TEXTURE_MIPMAP
        ? CTS_READ_NORMALIZED_FLOAT
        : CTS_READ_ELEMENT_TYPE;
}

/* Fields are a moment apart, so they must stay in their own rows. */
static gboolean
check_scan (const CtsStep *step, GError **error)
{
  const char *cause = NULL;
  if (step->in.scan == CTS_SCAN_PROGRESSIVE)
    return TRUE;
  if (step->kind != CTS_STEP_FILTER)
    cause = "this warp";
  else if (step->transposed)
    cause = "this quarter turn";
  else if (step->texture_memory == CTS_TEXTURE_MIPMAP)
    cause = "texture-memory=mipmap";
  if (cause)
    g_set_error (error, CTS_ERROR, CTS_ERROR_INTERLACED,
        "The output is interlaced, and %s would mix its fields: allow "
        "interlace-mode=progressive, and the element will deinterlace",
        cause);
  return !cause;
}

static CtsReads
find_reads (const CtsStep *step)
{
  const CtsComponent *components = step->in.format->components;
  if (!cts_step_is_full (step))
    return CTS_READS_PER_PLANE;
  if (!components[1].bits)
    return CTS_READS_ANY;
  if (cts_components_share_words (components[0], components[1]))
    return step->color.has_alpha ? CTS_READS_PACKED_4 : CTS_READS_PACKED_3;
  return step->color.has_alpha ? CTS_READS_ANY : CTS_READS_SPLIT;
}

gboolean
cts_step_build (CtsStep *step, const CtsStepRequest *request, GError **error)
{
  CtsSettings settings = request->settings;

  *step = (CtsStep){ .in = request->in,
    .out = request->out,
    .geometry = request->geometry,
    .is_batch = request->is_batch,
    .final_bits = cts_layout_needed_bits (&request->shown),
    .lut = request->recolors ? settings.lut : NULL,
    .map = request->geometry.camera.table ? settings.map : NULL };
  /* Only the step that reads the picture follows read-mode. */
  if (request->from_linear || request->in.widened_bits ||
      request->geometry.is_reduced)
    settings.read_mode = CTS_READ_ELEMENT_TYPE;
  if (!choose_texture_memory (step, &settings, error))
    return FALSE;

  const gboolean separable = cts_separable_accepts (step);
  step->kind = separable ? CTS_STEP_FILTER : CTS_STEP_WARP;
  step->filter = settings.filter;
  if (settings.filter == CTS_FILTER_AUTO)
    step->filter = separable ? CTS_FILTER_LANCZOS : CTS_FILTER_CUBIC;

  cts_color_compile (&step->color, &step->ops, request);
  add_passes (step);
  step->reads = find_reads (step);
  cts_warp_init (step, &settings);
  if ((separable && !cts_separable_init (step, &settings, error)) ||
      !check_scan (step, error))
    return FALSE;
  choose_read_mode (step, &settings);
  if (!step->is_batch &&
      (step->ops.count ||
          (!step->interpolate && !request->isolates &&
              cts_step_is_still (step))) &&
      cts_convert_init (step, &settings))
    step->kind = CTS_STEP_CONVERT;
  return TRUE;
}

gboolean
cts_step_is_identity (const CtsStep *step)
{
  const CtsLayout *in = &step->in, *out = &step->out;
  return step->kind != CTS_STEP_WARP && in->format == out->format &&
      in->width == out->width && in->height == out->height &&
      in->scan == out->scan && !step->color.converts && !step->ops.count &&
      cts_separable_is_identity (step);
}
