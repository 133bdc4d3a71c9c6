/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The copies of past input that deinterlacing reads. Holding the caller's own
 * frames instead would starve a small pool. */
#include "backend.h"

CtsFrame
cts_frame_get_field (const CtsFrame *frame, const CtsLayout *layout, int parity)
{
  CtsFrame field = *frame;

  /* A plane of one row serves both fields. */
  for (int p = 0; p < CTS_MAX_PLANES && frame->data[p]; p++) {
    if (parity && (layout->height > 2 || cts_layout_rows (layout, p) > 1))
      field.data[p] += frame->stride_bytes[p];
    field.stride_bytes[p] *= 2;
  }
  return field;
}

static gboolean
make_room (CtsBackend *self, int place, const CtsLayout *layout, GError **error)
{
  CtsFrame *frame = &self->kept[place];
  CtsLayout room = *layout;

  room.height += 2;
  if (cts_layouts_have_same_planes (&room, &self->kept_layouts[place]))
    return TRUE;
  if (frame->data[0] && !cts_backend_wait (self, error))
    return FALSE;
  self->klass->free_frame (frame);
  self->kept_layouts[place] = (CtsLayout){ 0 };
  if (!self->klass->alloc_frame (frame, &room, error))
    return FALSE;
  self->kept_layouts[place] = room;
  /* Callers count theirs upwards. */
  frame->memory_id = ~self->n_kept_allocations++;
  return TRUE;
}

const CtsFrame *
cts_backend_keep (CtsBackend *self, int place, const CtsFrame *src,
    const CtsLayout *layout, GError **error)
{
  gboolean ok = cts_backend_check_frame (self, src, layout, "input", error) &&
      make_room (self, place, layout, error) &&
      self->klass->copy_frame (self, &self->kept[place], src, layout, error);

  if (!ok || !src->on_device)
    ok = cts_backend_wait (self, ok ? error : NULL) && ok;
  return ok ? &self->kept[place] : NULL;
}

gboolean
cts_backend_drop_kept (CtsBackend *self, GError **error)
{
  gboolean any = FALSE;

  for (int place = 0; place < CTS_N_FIELDS; place++)
    any |= self->kept[place].data[0] != NULL;
  if (!any)
    return TRUE;

  const gboolean ok = cts_backend_wait (self, error);
  for (int place = 0; place < CTS_N_FIELDS; place++) {
    self->klass->free_frame (&self->kept[place]);
    self->kept_layouts[place] = (CtsLayout){ 0 };
  }
  return ok;
}
