/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/convert-setup.h"

#include "plan/filter/axis-setup.h"

gboolean
cts_step_is_still (const CtsStep *step)
{
  const CtsAxis *axes = step->passes[0].sources[CTS_SOURCE_MAIN].axes;
  if (step->kind == CTS_STEP_WARP || step->transposed ||
      step->in.scan != step->out.scan ||
      step->texture_memory == CTS_TEXTURE_MIPMAP)
    return FALSE;

  const gboolean filters_chroma = cts_format_is_subsampled (step->in.format) ||
      cts_format_is_subsampled (step->out.format);
  const int sizes[2][2] = { { step->in.width, step->out.width },
    { step->in.height, step->out.height } };
  for (int a = 0; a < 2; a++)
    if (!cts_axis_is_identity (&axes[a]) || sizes[a][0] != sizes[a][1] ||
        step->geometry.picture_lo[a] > 0 ||
        step->geometry.picture_hi[a] < sizes[a][0] ||
        (filters_chroma && !cts_axis_clamps (&axes[a])))
      return FALSE;
  return TRUE;
}

/* The weights of @field's output @o, for its @n samples from @first. */
static void
find_weights (const CtsAxis *axis, int n_fields, int field, int o, int first,
    int n, float *weights)
{
  double u = axis->lo + axis->origin + axis->step * (n_fields * o + field);
  float sum = 0;
  int lo, hi;

  if (n_fields > 1)
    u = .5 * (u - field + .5);
  cts_axis_span (axis, u, &lo, &hi);
  for (int i = first; i < first + n; i++)
    sum += weights[i - first] =
        i >= lo && i <= hi ? cts_axis_weight (axis, i + .5 - u) : 0;
  /* Rounding leaves dust where a kernel crosses zero. */
  for (int i = 0; i < n; i++)
    weights[i] = fabsf (weights[i]) < 3e-7f ? 0 : weights[i] / sum;
}

static void
init_axis (CtsStep *step, int a, const CtsSettings *settings)
{
  CtsConvertAxis *axis = &step->convert.axes[a];
  const int n_fields = a ? step->convert.n_fields : 1;
  const CtsAxis *luma = &step->passes[0].sources[CTS_SOURCE_MAIN].axes[a];
  const CtsAxis up =
      cts_axis_of (step, 0, CTS_SOURCE_CHROMA, a, step->filter, TRUE);
  const CtsAxis down = cts_axis_of (step, step->n_passes - 1, CTS_SOURCE_MAIN,
      a, step->ops.count ? CTS_FILTER_LINEAR : step->filter,
      step->ops.count || settings->antialias);

  axis->pixels = (CtsRange){ luma->lo, luma->lo + luma->n_in };
  axis->chroma = (CtsRange){ up.lo, up.lo + up.n_in };
  axis->shown[0] = (CtsRange){ luma->cover_lo, luma->cover_hi };
  axis->shown[1] = (CtsRange){ down.cover_lo, down.cover_hi };
  for (int f = 0; f < n_fields; f++) {
    for (int p = 0; p < 2 && cts_format_sub (step->in.format, 1, a) > 1; p++)
      find_weights (&up, n_fields, f, p, p - CTS_UP_TAPS / 2, CTS_UP_TAPS,
          axis->up[f][p]);
    if (cts_format_sub (step->out.format, 1, a) > 1)
      find_weights (&down, n_fields, f, 0, 1 - CTS_DOWN_TAPS / 2, CTS_DOWN_TAPS,
          axis->down[f]);
  }
}

/* A picture of one row serves both fields. */
static CtsRange
rows_of_field (CtsRange all, int field, int n_fields)
{
  const int lo = all.lo + cts_mod (field - all.lo, n_fields);
  return lo < all.hi
      ? (CtsRange){ lo, all.hi - cts_mod (all.hi - 1 - field, n_fields) }
      : all;
}

gboolean
cts_convert_init (CtsStep *step, const CtsSettings *settings)
{
  const CtsLayout *in = &step->in, *out = &step->out;
  const gboolean keeps_chroma = !step->ops.count &&
      cts_format_is_subsampled (in->format) &&
      cts_format_is_subsampled (out->format);

  if (keeps_chroma &&
      (!in->cosited_x != !out->cosited_x ||
          (in->format->sub_y > 1 && out->format->sub_y > 1 &&
              !in->cosited_y != !out->cosited_y)))
    return FALSE;
  step->convert = (CtsConvert){
    .n_fields = in->scan == CTS_SCAN_INTERLEAVED ? 2 : 1,
    .reads_chroma = step->color.has_chroma &&
        (out->format->components[1].bits || step->color.mixes ||
            step->ops.count),
    .keeps_chroma = keeps_chroma,
    .has_bars = step->ops.count && step->passes[0].has_border,
  };
  for (int a = 0; a < 2; a++)
    init_axis (step, a, settings);

  const CtsConvertAxis *down = &step->convert.axes[1];
  const int n = step->convert.n_fields;
  for (int f = 0; f < n; f++) {
    step->convert.rows[f][0] = rows_of_field (down->pixels, f, n);
    step->convert.rows[f][1] = rows_of_field (down->chroma, f, n);
  }
  return TRUE;
}
