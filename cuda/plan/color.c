/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Works out the numbers that plan/pixel.h and plan/grade.h apply. */
#include "plan/steps.h"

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
  const int bits = layout->format->fields[0].bits;
  const gboolean rgb = layout->format->model == CTS_MODEL_RGB;
  const double unit = ldexp (1, bits - 8), kg = 1 - kr - kb;
  const CtsMatrix to_yuv = { {
      { kr, kg, kb },
      { -.5 * kr / (1 - kb), -.5 * kg / (1 - kb), .5 },
      { .5, -.5 * kg / (1 - kr), -.5 * kb / (1 - kr) },
  } };
  Coding coding = {
    .matrix = rgb ? CTS_MATRIX_IDENTITY : to_yuv,
    .max = cts_field_max (layout->format->fields[0]),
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
init_border (CtsColor *color, const CtsStage *stage, const Coding *from)
{
  const CtsFormat *shown = stage->shown.format;
  const Coding to = coding_of (&stage->shown);
  const guint32 argb = stage->settings.border_argb;
  const double levels =
      shown->fields[3].bits ? MIN (cts_field_max (shown->fields[3]), 255) : 255;
  const double alpha = floor ((argb >> 24) * levels / 255 + .5) / levels;
  const gboolean premultiplied =
      stage->settings.premultiplied_alpha && shown->fields[3].bits;

  double v[3];
  for (int c = 0; c < 3; c++)
    v[c] = ((argb >> (16 - 8 * c)) & 0xff) / 255. * (premultiplied ? alpha : 1);
  cts_matrix_apply (&to.matrix, v, v);
  for (int c = 0; c < 3; c++)
    if (shown->fields[c].bits)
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
init_grade (CtsGrade *grade, const CtsStage *stage, const Coding *from,
    const Coding *rgb)
{
  *grade = (CtsGrade){
    .active = true,
    .has_chroma = stage->in.format->model != CTS_MODEL_GRAY,
    .has_curve = stage->curve != NULL,
    .interpolate = stage->settings.read_mode == CTS_READ_NORMALIZED_FLOAT ||
        (stage->settings.read_mode == CTS_READ_AUTO &&
            stage->shown.format->fields[0].bits == 8),
  };
  Coding coding = *from;
  if (!grade->has_chroma)
    coding.offset[1] = coding.offset[2] = 0;
  init_matrix (grade->to_rgb, &coding, rgb);

  for (int id = 0; stage->lut && id < CTS_N_LUTS; id++) {
    const CtsLutTable *table = &stage->lut->tables[id];
    CtsLutDomain *domain = &grade->luts[id];
    for (int c = 0; table->size && c < 3; c++) {
      domain->last = (float) (table->size - 1);
      domain->scale[c] = domain->last / (table->hi[c] - table->lo[c]);
      domain->offset[c] = -table->lo[c] * domain->scale[c];
    }
    /* The texture unit's 256 steps between entries would show in a coarse
     * table. */
    grade->interpolate &= table->size == 0 || table->size > 8;
  }
}

void
cts_color_init (CtsPlan *plan, const CtsStage *stage)
{
  const CtsFormat *in = stage->in.format, *out = stage->out.format;
  const Coding to = coding_of (&stage->out);
  Coding from = coding_of (&stage->in);
  if (stage->curve || stage->lut) {
    const Coding rgb = { .matrix = CTS_MATRIX_IDENTITY, .max = 1 };
    init_grade (&plan->grade, stage, &from, &rgb);
    from = rgb;
  }

  CtsColor *color = &plan->color;
  const gboolean keeps_alpha = out->fields[3].bits > 0;
  *color = (CtsColor){
    .has_chroma = in->model != CTS_MODEL_GRAY || plan->grade.active,
    .has_alpha = in->fields[3].bits && keeps_alpha,
    .alpha_scale = in->fields[3].bits ? 1.f / cts_field_max (in->fields[3]) : 1,
    .absent = { 0, (float) from.offset[1], (float) from.offset[2], 1 },
    .dither = stage->dither,
    .dither_step = (float) (1 / (64 * to.max)),
    .floats = cts_field_is_float (out->fields[0]),
  };
  for (int c = 0; c < 4; c++)
    color->max[c] = cts_field_max (out->fields[c]);
  color->mixes = init_matrix (color->matrix, &from, &to);
  /* Between limited ranges, losing bits divides by a power of two, which puts
   * whole codes exactly between two. Rounding noise must not settle such ties,
   * or a flat picture would come out speckled. Elsewhere the nudge would only
   * tip near-ties the wrong way. */
  const gboolean has_ties = out->fields[0].bits < in->fields[0].bits &&
      !stage->in.full_range && !stage->out.full_range && !color->mixes;
  for (int c = 0; c < 3 && has_ties; c++)
    color->matrix[c][3] += (float) (1 / (512 * to.max));
  color->converts = color->mixes || out->fields[0].bits != in->fields[0].bits ||
      !stage->in.full_range != !stage->out.full_range;
  /* Not where it could move the border by a code, nor for fractions of 1. */
  if (color->converts && !stage->dither && !plan->grade.active &&
      in->fields[0].bits <= 16 && out->fields[0].bits <= 12)
    color->settle = ldexpf (1.5f, 23 - 16 + in->fields[0].bits);
  init_border (color, stage, &from);
  color->weigh = keeps_alpha && !stage->settings.premultiplied_alpha &&
      (color->has_alpha || color->border[3] < 1);
}
