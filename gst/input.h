/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What an input frame means for the plan and the output's caps. */
#pragma once

#include "instance.h"

/* Gives controlled properties their values at @buffer's time. */
void cts_sync_properties (GstBaseTransform *base, GstBuffer *buffer);

void cts_announce_orientation (GstCudaTexScale *self);

/* Negotiates, if that has been asked for or has failed before. */
GstFlowReturn cts_reconfigure (GstCudaTexScale *self);

/* Consumes @buffer, which is a label while fields are queued. Its output comes
 * from cts_generate_output(). */
GstFlowReturn cts_submit_frame (
    GstCudaTexScale *self, gboolean discont, GstBuffer *buffer);

/* Drops the frame in hand, and any fields that are queued. */
void cts_discard_input (GstCudaTexScale *self);
