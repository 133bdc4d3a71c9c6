/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel that makes each sample with one fetch from the texture unit. */
#include "host/pixel/hardware-bilinear.h"
#include "host/kernel.h"

#define TILE_WIDTH 256
#define TILE_HEIGHT 16

/* One axis of a tile. */
typedef struct {
  int fixed[TILE_WIDTH];
  float coverage[TILE_WIDTH];
} Positions;

static void
find_positions (Positions *positions, const CtsAxis *axis, int first, int count)
{
  for (int i = 0; i < count; i++) {
    const int o = first + i;
    positions->fixed[i] = cts_texture_fixed (cts_axis_position (axis, o));
    positions->coverage[i] =
        o >= axis->cover_lo && o < axis->cover_hi ? 1.f : 0.f;
  }
}

/* A texture of the picture alone, so that clamping keeps the rest unseen. */
static CtsTexture
bind_texture (
    const CtsFrame *frame, CtsComponent component, const CtsAxis axes[2])
{
  const gsize stride = frame->stride_bytes[component.plane];
  return (CtsTexture){
    .data = frame->data[component.plane] + axes[1].lo * stride +
        (gsize) axes[0].lo * component.word_bytes,
    .stride_bytes = stride,
    .component = component,
    .size = { axes[0].n_in, axes[1].n_in },
  };
}

static void
fetch_component (
    CtsTexture texture, const Positions at[2], const CtsSums *sums, int c)
{
  const float to_code = 1.f / (float) cts_texture_gain (texture.component);
  for (int y = 0; y < sums->height; y++) {
    float *out =
        sums->values + c * sums->component_stride + y * sums->row_stride;
    for (int x = 0; x < sums->width; x++) {
      uint32_t mix =
          cts_texture_bilinear (&texture, at[0].fixed[x], at[1].fixed[y]);
      out[x] = (float) mix * to_code * at[0].coverage[x] * at[1].coverage[y];
    }
  }
}

static void
bilinear_fill (const CtsCpuKernel *self, const CtsTile *tile)
{
  CtsSums sums = cts_tile_sums (self, tile);
  Positions at[CTS_N_SOURCES][2] = { 0 };

  for (int s = 0; s < CTS_N_SOURCES; s++) {
    const CtsSource *source = &self->pass->sources[s];
    const int first = cts_source_first (s);
    sums.coverage_x[s] = at[cts_source_or_other (self->pass, s)][0].coverage;
    sums.coverage_y[s] = at[cts_source_or_other (self->pass, s)][1].coverage;
    if (!source->count)
      continue;

    find_positions (&at[s][0], &source->axes[0], sums.x, sums.width);
    find_positions (&at[s][1], &source->axes[1], sums.y, sums.height);
    for (int c = first; c < first + source->count; c++) {
      const CtsComponent component = self->step->in.format->components[c];
      fetch_component (
          bind_texture (tile->src, component, source->axes), at[s], &sums, c);
    }
  }
  cts_kernel_finish (self, &sums, tile->dst);
}

static void
bilinear_free (CtsCpuKernel *self)
{
  g_free (self);
}

CtsCpuKernel *
cts_cpu_kernel_new_bilinear (
    const CtsDsp *dsp, const CtsStep *step, const CtsPass *pass)
{
  CtsCpuKernel *self = g_try_new (CtsCpuKernel, 1);
  if (!self)
    return NULL;
  *self = (CtsCpuKernel){
    .fill = bilinear_fill,
    .free = bilinear_free,
    .dsp = dsp,
    .step = step,
    .pass = pass,
    .size = { TILE_WIDTH, TILE_HEIGHT },
    .scratch_floats = (gsize) 4 * TILE_WIDTH * TILE_HEIGHT,
  };
  return self;
}
