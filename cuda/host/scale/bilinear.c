/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel that makes each sample with one fetch from the texture unit. */
#include "host/pixel/hardware-bilinear.h"
#include "host/kernel.h"

#define TILE_WIDTH 256
#define TILE_HEIGHT 16

/* One axis of a tile. */
typedef struct {
  int fixed[TILE_WIDTH];
  float cover[TILE_WIDTH];
} Positions;

static void
find_positions (Positions *positions, const CtsAxis *axis, int first, int count)
{
  for (int i = 0; i < count; i++) {
    const int o = first + i;
    positions->fixed[i] = cts_texture_fixed (cts_axis_position (axis, o));
    positions->cover[i] = o >= axis->cover_lo && o < axis->cover_hi ? 1.f : 0.f;
  }
}

/* A texture of the picture alone, so that clamping keeps the rest unseen. */
static CtsTexture
bind_texture (const CtsFrame *frame, CtsField field, const CtsAxis axes[2])
{
  const gsize stride = frame->stride_bytes[field.plane];
  return (CtsTexture){
    .data = frame->data[field.plane] + axes[1].lo * stride +
        (gsize) axes[0].lo * field.word_bytes,
    .stride_bytes = stride,
    .field = field,
    .size = { axes[0].n_in, axes[1].n_in },
  };
}

static void
fetch_component (
    CtsTexture texture, const Positions at[2], const CtsSums *sums, int c)
{
  const float to_code = 1.f / (float) cts_texture_gain (texture.field);
  for (int y = 0; y < sums->height; y++) {
    float *out =
        sums->values + c * sums->component_stride + y * sums->row_stride;
    for (int x = 0; x < sums->width; x++) {
      uint32_t mix =
          cts_texture_bilinear (&texture, at[0].fixed[x], at[1].fixed[y]);
      out[x] = (float) mix * to_code * at[0].cover[x] * at[1].cover[y];
    }
  }
}

static void
bilinear_fill (const CtsTiling *self, const CtsTile *tile)
{
  CtsSums sums = cts_tile_sums (self, tile);
  Positions at[CTS_N_SOURCES][2];

  for (int s = 0; s < CTS_N_SOURCES; s++) {
    const CtsSource *source = &self->pass->sources[s];
    const int first = cts_source_first (s);
    sums.cover_x[s] = at[cts_source_or_other (self->pass, s)][0].cover;
    sums.cover_y[s] = at[cts_source_or_other (self->pass, s)][1].cover;
    if (!source->count)
      continue;

    find_positions (&at[s][0], &source->axes[0], sums.x, sums.width);
    find_positions (&at[s][1], &source->axes[1], sums.y, sums.height);
    for (int c = first; c < first + source->count; c++) {
      const CtsField field = self->step->in.format->fields[c];
      fetch_component (
          bind_texture (tile->src, field, source->axes), at[s], &sums, c);
    }
  }
  self->loops->finish (self->step, self->pass, &sums, tile->dst);
}

static void
bilinear_free (CtsTiling *self)
{
  g_free (self);
}

CtsTiling *
cts_tiling_new_bilinear (
    const CtsLoops *loops, const CtsStep *step, const CtsPass *pass)
{
  CtsTiling *self = g_try_new (CtsTiling, 1);
  if (!self)
    return NULL;
  *self = (CtsTiling){
    .fill = bilinear_fill,
    .free = bilinear_free,
    .loops = loops,
    .step = step,
    .pass = pass,
    .size = { TILE_WIDTH, TILE_HEIGHT },
    .scratch_floats = (gsize) 4 * TILE_WIDTH * TILE_HEIGHT,
  };
  return self;
}
