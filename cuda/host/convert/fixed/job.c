/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/convert/fixed/job.h"

#include <string.h>

static int
depth_of (const CtsLayout *layout)
{
  return layout->format->components[0].bits;
}

static bool
holds_codes (const CtsLayout *layout)
{
  return !cts_component_is_float (layout->format->components[0]) &&
      !layout->widened_bits && !layout->has_coverage;
}

bool
cts_fixed_job_multiplies (const CtsFixedJob *self, int c, double gain)
{
  const float *row = self->matrix[c];
  const double own =
      (c == CTS_ALPHA ? row[0] : row[c]) * (double) self->scales[c];

  /* The offset may hold a nudge that settles ties. */
  return (c == CTS_ALPHA || !self->mixes) && fabs (own / gain - 1) < 1e-6 &&
      fabs (row[3] * (double) self->scales[c]) < 1. / 256;
}

bool
cts_fixed_job_shifts (const CtsFixedJob *self, int c)
{
  return cts_fixed_job_multiplies (self, c,
      ldexp (1,
          self->out->format->components[c].bits -
              self->in->format->components[c].bits));
}

/* With the colours of @step, whose codes are those of the job's ends, shifted.
 */
static void
take_colors (CtsFixedJob *self, const CtsStep *step)
{
  const int in_shift = depth_of (&step->in) - depth_of (self->in),
            out_shift = depth_of (self->out) - depth_of (&step->out);

  memcpy (self->matrix, step->color.matrix, sizeof step->color.matrix);
  for (int r = 0; r < 3; r++) {
    for (int c = 0; c < 3; c++)
      self->matrix[r][c] = ldexpf (self->matrix[r][c], in_shift);
    self->scales[r] = ldexpf (step->color.max[r], out_shift);
  }
  self->neutral = ldexpf (step->color.absent[1], -in_shift);
  self->mixes = step->color.mixes;
}

static bool
only_shifts (const CtsStep *step)
{
  CtsFixedJob job = { .in = &step->in, .out = &step->out };
  take_colors (&job, step);
  return cts_fixed_job_shifts (&job, 0) && cts_fixed_job_shifts (&job, 1);
}

/* Of two convert steps, one only takes A420 to or from 16-bit 4:4:4. */
static bool
join_converts (CtsFixedJob *self, const CtsStep *first, const CtsStep *second)
{
  const bool enlarges = cts_format_is_subsampled (self->in->format);
  const CtsStep *regrids = enlarges ? first : second;

  if (enlarges == cts_format_is_subsampled (self->out->format) ||
      !only_shifts (regrids))
    return false;
  take_colors (self, enlarges ? second : first);
  self->convert = &regrids->convert;
  self->clips = true;
  return true;
}

bool
cts_fixed_job_init (
    CtsFixedJob *self, const CtsPlan *plan, const CtsStep *first, int n)
{
  const CtsStep *converts[CTS_MAX_STEPS];
  int n_converts = 0;

  /* A step by itself may see less of a frame than the slot has. */
  *self = (CtsFixedJob){
    .in = n > 1 ? &plan->slots[first->input] : &first->in,
    .out = n > 1 ? &plan->slots[first[n - 1].output] : &first->out,
  };
  for (const CtsStep *step = first; step < first + n; step++) {
    if (step->kind == CTS_STEP_REPACK)
      continue;
    if (step->kind != CTS_STEP_CONVERT || step->ops.count ||
        !holds_codes (&step->in) || !holds_codes (&step->out))
      return false;
    converts[n_converts++] = step;
    self->dithers |= step->color.dither;
  }

  const CtsComponent alpha = self->in->format->components[CTS_ALPHA];
  self->matrix[CTS_ALPHA][0] = alpha.bits ? 1.f / cts_component_max (alpha) : 0;
  self->scales[CTS_ALPHA] =
      cts_component_max (self->out->format->components[CTS_ALPHA]);
  if (n_converts != 1)
    return n_converts == 2 && join_converts (self, converts[0], converts[1]);
  take_colors (self, converts[0]);
  self->convert = &converts[0]->convert;
  return true;
}
