/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/warp/pyramid/base.h"

#include <string.h>

/* This far out, a base that clamps has the edge's own value. */
#define MARGIN 6

float
cts_lowpass (float x)
{
  const float reach = CTS_LOWPASS_RADIUS + .6f;
  if (fabsf (x) >= CTS_LOWPASS_RADIUS)
    return 0.f;
  return powf (1.f - x * x / (reach * reach), 2.9f) *
      (x == 0.f ? 1.f : cts_sinpi (x) / ((float) CTS_PI * x));
}

/* A picture that repeats has whole samples, and half a turn of a sphere too.
 * With only one, it is flat at any scale. */
static void
init_grid (CtsBase *self, const CtsSourceGrid *plane, int a, float spacing)
{
  const CtsWarp *warp = &self->step->warp;
  const bool repeats = cts_address_repeats (warp->address[a]);
  const int period = cts_source_period (plane, a);
  const int unit = warp->sphere && a == 0 ? 2 : 1;
  const int size = unit * (int) ceil (period / ((double) unit * spacing));
  const int margin = repeats ? 0 : MARGIN;
  CtsSourceGrid *grid = &self->grid;

  grid->size[a] = size + 2 * margin;
  grid->scale[a] = repeats && (size > 1 || warp->sphere)
      ? (float) size / (float) period
      : 1.f / spacing;
  grid->offset[a] = (float) margin - (float) plane->margin[a] * grid->scale[a];
}

void
cts_base_init (CtsBase *self, const CtsStep *step, const CtsPass *pass, int s,
    const CtsBase *parent, const float spacings[2])
{
  const CtsSource *source = &pass->sources[s];

  *self =
      (CtsBase){ step, parent, cts_source_first (s), .count = source->count };
  if (!parent)
    self->grid = source->plane;
  for (int a = 0; a < 2; a++) {
    self->grid.scale[a] = 1.f;
    self->grid.offset[a] = 0.f;
    if (parent)
      init_grid (self, &source->plane, a, spacings[a]);
  }
}

/* These two return false when memory runs out. */

static bool
init_axis (CtsBase *self, int a)
{
  const CtsSourceGrid *grid = &self->grid, *from = &self->parent->grid;
  const double ratio = (double) from->scale[a] / grid->scale[a];
  const double reach = CTS_LOWPASS_RADIUS * ratio;
  CtsBaseAxis *axis = &self->axes[a];

  axis->n_taps = (int) ceil (2 * reach);
  axis->starts = g_try_new0 (int, grid->size[a]);
  axis->weights = g_try_new0 (float,
      CTS_BASE_ROWS + (gsize) grid->size[a] * (axis->n_taps + CTS_BASE_ROWS));
  if (!axis->starts || !axis->weights)
    return false;
  for (int i = 0; i < grid->size[a]; i++) {
    const double centre =
        from->offset[a] - .5 + (i + .5 - grid->offset[a]) * ratio;
    float *weights = cts_base_weights (axis, i), total = 0.f;

    axis->starts[i] = (int) ceil (centre - reach);
    for (int k = 0; k < axis->n_taps; k++)
      total += weights[k] =
          cts_lowpass ((float) ((axis->starts[i] + k - centre) / ratio));
    for (int k = 0; k < axis->n_taps; k++)
      weights[k] /= total;
  }
  return true;
}

static bool
init_columns (CtsBase *self)
{
  const CtsBaseAxis *axis = &self->axes[0];
  const int first = axis->starts[0];

  self->n_columns = axis->starts[self->grid.size[0] - 1] + axis->n_taps - first;
  self->columns = g_try_new (int, self->n_columns);
  for (int i = 0; self->columns && i < self->n_columns; i++)
    self->columns[i] = cts_base_fold (self->parent, 0, first + i);
  return self->columns != NULL;
}

bool
cts_base_alloc (CtsBase *self)
{
  self->samples =
      g_try_new (float, cts_base_count_in_row (self) * self->grid.size[1]);
  return self->samples && init_axis (self, 0) && init_axis (self, 1) &&
      init_columns (self);
}

void
cts_base_clear (CtsBase *self)
{
  g_clear_pointer (&self->samples, g_free);
  for (int a = 0; a < 2; a++) {
    g_clear_pointer (&self->axes[a].weights, g_free);
    g_clear_pointer (&self->axes[a].starts, g_free);
  }
  g_clear_pointer (&self->columns, g_free);
}

/* Copies @n samples of row @y from @x on, to where @out has room for a row. */
static void
copy_part (const CtsBase *self, const CtsDsp *dsp, const CtsFrame *src, int x,
    int y, int n, float *out)
{
  const CtsSourceGrid *grid = &self->grid;
  const gsize width = grid->size[0];

  if (!self->samples) {
    dsp->unpack (&(CtsUnpackArgs){ &self->step->color, src,
        self->step->in.format->components + self->first, self->count,
        grid->lo[0] + x, grid->lo[1] + y, n, 1, out,
        .component_stride = width });
    return;
  }
  for (int c = 0; c < self->count; c++)
    memcpy (out + c * width,
        self->samples + ((gsize) y * self->count + c) * width + x,
        n * sizeof *out);
}

const float *
cts_base_read (const CtsBase *self, const CtsDsp *dsp, const CtsFrame *src,
    int y, float *room)
{
  const CtsSourceGrid *grid = &self->grid;
  const int width = grid->size[0], row = cts_base_fold (self, 1, y);
  int turned = 0;

  if (self->step->warp.sphere) {
    cts_source_fold_tap (&self->step->warp, grid, &turned, &y);
    if (turned) {
      /* The margins repeat the picture's other end. */
      const int rest = width - turned;
      copy_part (self, dsp, src, turned, row, rest, room);
      copy_part (self, dsp, src, 2 * grid->margin[0], row, turned, room + rest);
      return room;
    }
  }
  if (self->samples)
    return self->samples + row * cts_base_count_in_row (self);
  copy_part (self, dsp, src, 0, row, width, room);
  return room;
}
