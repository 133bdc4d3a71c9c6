/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A pool of dense tensors. */
#pragma once

#include <gst/gst.h>

/* Makes a memory of just @size bytes, or returns NULL. */
typedef GstMemory *(*CtsAllocFunc) (GstObject *source, gsize size);

/* Takes a reference to @source. */
GstBufferPool *cts_tensor_pool_new (CtsAllocFunc alloc, GstObject *source);
