/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes interlaced buffers through the queue of fields. */
#pragma once

#include "instance.h"

/* Negotiates now if that may begin or end deinterlacing, or change its rate. */
GstFlowReturn cts_fields_settle (GstCudaTexScale *self);

/* Consumes @buffer. Its output comes from later calls. */
GstFlowReturn cts_fields_add (GstCudaTexScale *self, GstBuffer *buffer);

/* Submits the next frame that is ready, unless one is in hand. */
GstFlowReturn cts_fields_submit_next (GstCudaTexScale *self);

/* Pushes all that is held back. */
GstFlowReturn cts_fields_drain (GstCudaTexScale *self);
