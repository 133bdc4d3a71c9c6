/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/color/compile.h"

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
  const double kr = layout->kr, kb = layout->kb;
  const int bits = layout->format->components[0].bits;
  const gboolean rgb = layout->format->model == CTS_MODEL_RGB;
  const double unit = cts_component_is_float (layout->format->components[0])
      ? 1. / 255
      : ldexp (1, bits - 8),
               kg = 1 - kr - kb;
  const CtsMatrix to_yuv = { {
      { kr, kg, kb },
      { -.5 * kr / (1 - kb), -.5 * kg / (1 - kb), .5 },
      { .5, -.5 * kg / (1 - kr), -.5 * kb / (1 - kr) },
  } };
  Coding coding = {
    .matrix = rgb ? CTS_MATRIX_IDENTITY : to_yuv,
    .max = cts_component_max (layout->format->components[0]),
  };

  for (int r = 0; r < 3; r++) {
    gboolean chroma = !rgb && r > 0;
    double span = layout->full_range ? coding.max : (chroma ? 224 : 219) * unit;
    coding.offset[r] = (chroma ? 128 : (layout->full_range ? 0 : 16)) * unit;
    for (int c = 0; c < 3; c++)
      coding.matrix.m[r][c] *= span;
  }
  return coding;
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
  for (int c = 0; c < 3; c++)
    v[c] = ((argb >> (16 - 8 * c)) & 0xff) / 255. * (premultiplied ? alpha : 1);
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

static CtsColorOp *
add_op (CtsColorOps *ops, CtsColorOpKind kind)
{
  ops->list[ops->count] = (CtsColorOp){ .kind = kind };
  return &ops->list[ops->count++];
}

static void
add_luts (CtsColorOps *ops, const CtsStepRequest *request)
{
  const CtsLutTable *tables = request->lut->tables;
  bool interpolate = request->settings.read_mode == CTS_READ_NORMALIZED_FLOAT ||
      (request->settings.read_mode == CTS_READ_AUTO &&
          request->shown.format->components[0].bits == 8);

  /* The texture unit's 256 steps between entries would show in a coarse table.
   */
  for (int id = 0; id < CTS_N_LUTS; id++)
    interpolate &= tables[id].size == 0 || tables[id].size > 8;
  for (int id = 0; id < CTS_N_LUTS; id++) {
    if (!tables[id].size)
      continue;
    CtsColorOp *op =
        add_op (ops, id == CTS_LUT_1D ? CTS_OP_LUT_1D : CTS_OP_LUT_3D);
    op->interpolate = interpolate;
    op->last = (float) (tables[id].size - 1);
    for (int c = 0; c < 3; c++) {
      op->matrix[c][c] = op->last / (tables[id].hi[c] - tables[id].lo[c]);
      op->matrix[c][3] = -tables[id].lo[c] * op->matrix[c][c];
    }
  }
}

static void
add_ops (CtsColorOps *ops, const CtsStepRequest *request, Coding from,
    const Coding *rgb)
{
  /* Curves and tables are for straight colour. */
  const gboolean premultiplied = request->settings.premultiplied_alpha &&
      request->in.format->components[3].bits &&
      request->out.format->components[3].bits;

  if (request->in.format->model == CTS_MODEL_GRAY)
    from.offset[1] = from.offset[2] = 0;
  init_matrix (add_op (ops, CTS_OP_MATRIX)->matrix, &from, rgb);
  if (premultiplied)
    add_op (ops, CTS_OP_UNPREMULTIPLY);
  if (request->curve)
    add_op (ops, CTS_OP_CURVE);
  if (request->lut)
    add_luts (ops, request);
  add_op (ops, CTS_OP_CLIP);
  if (premultiplied)
    add_op (ops, CTS_OP_PREMULTIPLY);
}

void
cts_color_compile (
    CtsColor *color, CtsColorOps *ops, const CtsStepRequest *request)
{
  const CtsFormat *in = request->in.format, *out = request->out.format;
  const Coding to = coding_of (&request->out);
  Coding from = coding_of (&request->in);

  ops->count = 0;
  if (request->curve || request->lut) {
    const Coding rgb = { .matrix = CTS_MATRIX_IDENTITY, .max = 1 };
    add_ops (ops, request, from, &rgb);
    from = rgb;
  }

  const gboolean keeps_alpha = out->components[3].bits > 0;
  *color = (CtsColor){
    .has_chroma = in->model != CTS_MODEL_GRAY || ops->count,
    .has_alpha = in->components[3].bits && keeps_alpha,
    .alpha_scale = in->components[3].bits
        ? 1.f / cts_component_max (in->components[3])
        : 1,
    .absent = { 0, (float) from.offset[1], (float) from.offset[2], 1 },
    .dither = request->dither,
    .dither_step = (float) (1 / (64 * to.max)),
    .float_bits = cts_component_is_float (out->components[0])
        ? out->components[0].bits
        : 0,
    .reads_gray = in->model == CTS_MODEL_GRAY,
  };
  for (int c = 0; c < 4; c++)
    color->max[c] = cts_component_max (out->components[c]);
  color->mixes = init_matrix (color->matrix, &from, &to);
  /* Between limited ranges, losing bits divides by a power of two, which puts
   * whole codes exactly between two. Rounding noise must not settle such ties,
   * or a flat picture would come out speckled. Elsewhere the nudge would only
   * tip near-ties the wrong way. */
  const gboolean has_ties = out->components[0].bits < in->components[0].bits &&
      !request->in.full_range && !request->out.full_range && !color->mixes;
  for (int c = 0; c < 3 && has_ties; c++)
    color->matrix[c][3] += (float) (1 / (512 * to.max));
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
  init_border (color, request, &from);
  color->premultiply = keeps_alpha && !request->settings.premultiplied_alpha &&
      (color->has_alpha || color->border[3] < 1);
}
