/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/warp/bilinear8.h"

#include <string.h>

#include "host/kernel.h"

/* Whether @store's words are those of one of the input's planes, of which
 * components @first to before @end are read. */
static bool
init_plane (CtsBilinear8Plane *self, const CtsStore *store,
    const CtsComponent *components, int first, int end)
{
  const int size = store->size_bytes;
  *self = (CtsBilinear8Plane){
    .from = -1, .to = store->plane, .word_bytes = size, .fill = store->fill
  };
  memset (self->order, 0x80, sizeof self->order);
  if (size == 3 || store->step_bytes != size)
    return false;

  for (int c = 0; c < 4; c++) {
    if (!store->factor[c])
      continue;
    if (c == 3 && end < 4 && size == 4) {
      self->fill |= 0xff * store->factor[c];
      continue;
    }
    if (c < first || c >= end || components[c].word_bytes != size ||
        (self->from >= 0 && self->from != components[c].plane))
      return false;
    self->from = components[c].plane;
    for (int i = 0; i < 4; i++)
      self->order[i * size + __builtin_ctz (store->factor[c]) / 8] =
          (guint8) (components[c].shift / 8 * 4 + i);
  }
  return self->from >= 0;
}

CtsBilinear8
cts_bilinear8_of (const CtsStep *step, const CtsPass *pass)
{
  const CtsBilinear8 none = { 0 };
  CtsBilinear8 self = { .source = cts_source_or_other (pass, CTS_SOURCE_MAIN) };
  const int first = cts_source_first (self.source);
  /* With read-mode=auto, only 8 bits are interpolated. */
  if (!step->interpolate || step->read_mode_forced || step->color.converts ||
      step->color.premultiply || cts_camera_has_faces (&step->warp.camera))
    return none;
  for (; self.n_planes < pass->n_stores; self.n_planes++)
    if (!init_plane (&self.planes[self.n_planes], &pass->stores[self.n_planes],
            step->in.format->components, first,
            first + pass->sources[self.source].count))
      return none;
  return self;
}
