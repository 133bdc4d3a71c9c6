/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns an accepted input frame into output buffers: one, or as many as its
 * regions fill. */
#pragma once

#include "instance.h"

/* Starts on the base class's queued buffer. Faults of the settings are errors
 * unless the stream @was_flowing before it. */
GstFlowReturn cts_begin_output (GstCudaTexScale *self, gboolean was_flowing);

/* Lets go of a frame, finished or not. */
void cts_end_output (CtsProgress *progress);

/* Consumes @buffer, and marks its time as having no picture. */
GstFlowReturn cts_forward_gap (GstBaseTransform *base, GstBuffer *buffer);

/* Makes the frame's next buffer, if it has any left. */
GstFlowReturn cts_generate_output (
    GstBaseTransform *base, GstBuffer **out_buffer);

/* Methods of GstBaseTransformClass. */
GstFlowReturn cts_element_prepare_output_buffer (
    GstBaseTransform *base, GstBuffer *in_buffer, GstBuffer **out_buffer);
GstFlowReturn cts_element_transform (
    GstBaseTransform *base, GstBuffer *in_buffer, GstBuffer *out_buffer);
gboolean cts_element_transform_meta (GstBaseTransform *base,
    GstBuffer *out_buffer, GstMeta *meta, GstBuffer *in_buffer);
