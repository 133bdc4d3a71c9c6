/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps input buffers out of their pools until the GPU has read them, where the
 * producer's stream is unknown and so cannot be made to wait. A thread lets go
 * of them, since the next frame may be long in coming. */
#pragma once

#include "gpu/gst-cuda.h"

typedef struct CtsHeldInputs CtsHeldInputs;

CtsHeldInputs *cts_held_inputs_new (void);
void cts_held_inputs_free (CtsHeldInputs *self);

/* Whether @buffer's pool can do without the buffers that would be held. */
gboolean cts_held_inputs_can_take (GstBuffer *buffer);

/* Takes a reference to @buffer until the work now on @stream, a CUstream of
 * @context, is complete. Both must last until the next cts_held_inputs_drain(),
 * which must come before a change of either. Blocks only while the GPU is
 * several frames behind. */
gboolean cts_held_inputs_add (CtsHeldInputs *self, GstBuffer *buffer,
    GstCudaContext *context, gpointer stream, GError **error);

/* Returns when no buffer is held. Any thread. */
void cts_held_inputs_drain (CtsHeldInputs *self);
