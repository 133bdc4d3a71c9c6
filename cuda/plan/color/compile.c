/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/color/compile.h"

#include "plan/color/apply.h"
#include "plan/color/space.h"

/* How a stream writes R'G'B' from 0 to 1: codes = matrix * rgb + offset. Grey
 * is YUV whose chroma is not stored. */
typedef struct {
  CtsMatrix matrix;
  double offset[3];
  double max;
} Coding;

static Coding
coding_of (const CtsLayout *layout)
{
  const CtsComponent first = layout->format->components[0];
  const double kr = layout->kr, kb = layout->kb, kg = 1 - kr - kb;
  const gboolean rgb = layout->format->model == CTS_MODEL_RGB;
  const gboolean floats = cts_component_is_float (first);
  const double codes =
      ldexp (1, layout->widened_bits ? layout->widened_bits : first.bits);
  const double unit = floats ? 1. / 255 : codes / 256,
               top = floats ? 1 : codes - 1;
  const double gain = layout->widened_bits ? CTS_WIDENED_ONE / codes : 1;
  const CtsMatrix to_yuv = { {
      { kr, kg, kb },
      { -.5 * kr / (1 - kb), -.5 * kg / (1 - kb), .5 },
      { .5, -.5 * kg / (1 - kr), -.5 * kb / (1 - kr) },
  } };
  Coding coding = {
    .matrix = rgb ? CTS_MATRIX_IDENTITY : to_yuv,
    .max = cts_component_max (first),
  };

  for (int r = 0; r < 3; r++) {
    gboolean chroma = !rgb && r > 0;
    double span = layout->full_range ? top : (chroma ? 224 : 219) * unit;
    coding.offset[r] = (layout->widened_bits ? CTS_WIDENED_ZERO : 0) -
        .5 * layout->is_staggered +
        (chroma ? 128 : (layout->full_range ? 0 : 16)) * unit * gain;
    for (int c = 0; c < 3; c++)
      coding.matrix.m[r][c] *= span * gain;
  }
  return coding;
}

/* border-color is sRGB. Gives it as R'G'B' in the space of the plan's output.
 */
static void
find_border_rgb (const CtsStepRequest *request, double rgb[3])
{
  const CtsColorSpace srgb = { CTS_TRANSFER_SRGB, CTS_PRIMARIES_BT709, 0 };
  CtsSettings settings = request->settings;
  float pixel[4] = { 0 };

  /* The output's labels are true, whatever the input's are. */
  if (settings.gamma_mode == CTS_CONVERT_NEVER)
    settings.gamma_mode = CTS_CONVERT_AUTO;
  if (settings.primaries_mode == CTS_CONVERT_NEVER)
    settings.primaries_mode = CTS_CONVERT_AUTO;
  for (int c = 0; c < 3; c++) {
    rgb[c] = (settings.border_argb >> (16 - 8 * c) & 0xff) / 255.;
    pixel[c] = (float) rgb[c];
  }
  if (!(settings.border_argb & 0xffffff) ||
      !cts_spaces_differ (&srgb, &request->shown.space, &settings))
    return;

  CtsColorOps ops = { 0 };
  const float unused[8] = { 0 },
              *const no_tables[CTS_N_LUTS] = { unused, unused };
  cts_color_ops_add_conversion (&ops, &srgb, &request->shown.space, &settings);
  for (int i = 0; i < ops.count; i++)
    cts_color_op_apply (&ops.list[i], ops.list[i].kind, no_tables, pixel);
  for (int c = 0; c < 3; c++)
    rgb[c] = pixel[c];
}

/* The border is rounded in the codes of @shown, the job's output, and taken
 * back to the input's, so that bars come out exact. */
static void
init_border (CtsColor *color, const CtsStepRequest *request, const Coding *from)
{
  const CtsFormat *shown = request->shown.format;
  const Coding to = coding_of (&request->shown);
  const guint32 argb = request->settings.border_argb;
  const double levels = shown->components[3].bits
      ? MIN (cts_component_max (shown->components[3]), 255)
      : 255;
  const double alpha = floor ((argb >> 24) * levels / 255 + .5) / levels;
  const gboolean premultiplied =
      request->settings.premultiplied_alpha && shown->components[3].bits;

  double v[3];
  find_border_rgb (request, v);
  for (int c = 0; c < 3 && premultiplied; c++)
    v[c] *= alpha;
  cts_matrix_apply (&to.matrix, v, v);
  for (int c = 0; c < 3; c++)
    if (shown->components[c].bits)
      v[c] = MIN (floor (v[c] + to.offset[c] + .5), to.max) - to.offset[c];

  CtsMatrix back =
      cts_matrix_multiply (from->matrix, cts_matrix_invert (to.matrix));
  cts_matrix_apply (&back, v, v);
  for (int c = 0; c < 3; c++)
    color->border[c] = (float) (v[c] + from->offset[c]);
  color->border[3] = MAX ((float) alpha, CTS_MIN_ALPHA);
}

/* From codes to codes over their maximum. Returns whether components mix. */
static bool
init_matrix (float matrix[3][4], const Coding *from, const Coding *to)
{
  CtsMatrix m =
      cts_matrix_multiply (to->matrix, cts_matrix_invert (from->matrix));
  bool mixes = false;
  for (int r = 0; r < 3; r++) {
    double offset = to->offset[r];
    for (int c = 0; c < 3; c++) {
      /* Rounding leaves dust where the two codings cancel. */
      double factor = fabs (m.m[r][c]) < 1e-11 ? 0 : m.m[r][c];
      matrix[r][c] = (float) (factor / to->max);
      mixes |= r != c && factor != 0;
      offset -= factor * from->offset[c];
    }
    matrix[r][3] = fabs (offset) < 1e-7 ? 0 : (float) (offset / to->max);
  }
  return mixes;
}

static void
add_luts (CtsColorOps *ops, const CtsStepRequest *request)
{
  const CtsSettings *settings = &request->settings;
  const gboolean trilinear = settings->lut_interpolation == CTS_LUT_TRILINEAR;
  const gboolean coarse = settings->read_mode == CTS_READ_NORMALIZED_FLOAT ||
      (settings->read_mode == CTS_READ_AUTO &&
          request->shown.format->components[0].bits == 8);

  for (int id = 0; id < CTS_N_LUTS; id++) {
    const CtsLutTable *table = &settings->lut->tables[id];
    const CtsColorOpKind in_3d =
        trilinear ? CTS_OP_TRILINEAR : CTS_OP_TETRAHEDRAL;
    if (!table->size)
      continue;
    CtsLutDomain *domain =
        &cts_color_ops_add (ops, id == CTS_LUT_1D ? CTS_OP_LUT_1D : in_3d)
             ->domain;
    domain->size = table->size;
    /* The texture unit's 256 steps between entries would show in a small table.
     */
    domain->interpolate = coarse && table->size > 8;
    for (int c = 0; c < 3; c++) {
      domain->scale[c] =
          (float) (table->size - 1) / (table->hi[c] - table->lo[c]);
      domain->offset[c] = -table->lo[c] * domain->scale[c];
    }
  }
  cts_color_ops_clip (ops);
}

static void
add_ops (CtsColorOps *ops, const CtsStepRequest *request, const Coding *from,
    const Coding *rgb)
{
  const CtsSettings *settings = &request->settings;
  const CtsCurve curve = cts_layout_get_curve (&request->source);
  /* Curves and tables are for straight colour. */
  const gboolean premultiplied = settings->premultiplied_alpha &&
      request->in.format->components[3].bits &&
      request->out.format->components[3].bits;

  init_matrix (cts_color_ops_add (ops, CTS_OP_MATRIX)->matrix, from, rgb);
  if (premultiplied)
    cts_color_ops_add (ops, CTS_OP_UNPREMULTIPLY);
  if (request->to_linear)
    cts_color_ops_add_curve (ops, CTS_OP_DECODE_POWER, curve);
  if (request->from_linear)
    cts_color_ops_add_curve (ops, CTS_OP_ENCODE_POWER, curve);
  if (request->recolors && settings->lut)
    add_luts (ops, request);
  else if (request->recolors)
    cts_color_ops_add_conversion (
        ops, &request->source.space, &request->shown.space, settings);
  if (premultiplied)
    cts_color_ops_add (ops, CTS_OP_PREMULTIPLY);
}

void
cts_color_compile (
    CtsColor *color, CtsColorOps *ops, const CtsStepRequest *request)
{
  const CtsFormat *in = request->in.format, *out = request->out.format;
  const Coding to = coding_of (&request->out);
  const Coding coded = coding_of (&request->in);
  Coding from = coded;

  ops->count = 0;
  if (request->to_linear || request->from_linear || request->recolors) {
    const Coding rgb = { .matrix = CTS_MATRIX_IDENTITY, .max = 1 };
    add_ops (ops, request, &coded, &rgb);
    from = rgb;
  }

  const gboolean keeps_alpha = out->components[3].bits > 0;
  *color = (CtsColor){
    .has_chroma = in->model != CTS_MODEL_GRAY,
    .has_alpha = in->components[3].bits && keeps_alpha,
    .alpha_scale = in->components[3].bits
        ? 1.f / cts_component_max (in->components[3])
        : 1,
    .absent = { 0, (float) coded.offset[1], (float) coded.offset[2], 1 },
    .dither = request->dither,
    .dither_step = (float) (1 / (64 * to.max)),
    .float_bits = cts_component_is_float (out->components[0])
        ? out->components[0].bits
        : 0,
    .isolates = request->isolates,
  };
  for (int c = 0; c < 4; c++)
    color->max[c] = cts_component_max (out->components[c]);
  color->mixes = init_matrix (color->matrix, &from, &to);
  /* Between limited ranges, losing bits divides by a power of two, which puts
   * whole codes exactly between two. Rounding noise must not settle such ties,
   * or a flat picture would come out speckled. Elsewhere the nudge would only
   * tip near-ties the wrong way. */
  const gboolean has_ties = request->out.widened_bits == 16 ||
      (out->components[0].bits < in->components[0].bits &&
          !request->in.full_range && !request->out.full_range &&
          !color->mixes && !ops->count);
  for (int c = 0; c < 3 && has_ties; c++)
    color->matrix[c][3] +=
        (float) ((request->isolates ? .25 : 1. / 512) / to.max);
  color->converts = color->mixes ||
      out->components[0].type != in->components[0].type ||
      out->components[0].bits != in->components[0].bits ||
      !request->in.full_range != !request->out.full_range;
  /* Rounding to 16 bits could move a deeper border by a code, and floats have
   * no codes to round to. */
  if (color->converts && !request->dither && !ops->count &&
      !cts_component_is_float (in->components[0]) &&
      out->components[0].bits <= 12)
    color->preround = ldexpf (1.5f, 23 - 16 + in->components[0].bits);
  if (request->isolates || request->to_linear)
    color->border[3] = 1;
  else
    init_border (color, request, &from);
  color->premultiply = keeps_alpha && !request->settings.premultiplied_alpha &&
      (color->has_alpha || color->border[3] < 1);
}
