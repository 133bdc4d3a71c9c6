/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GstBaseTransform's methods for events and frames: what each means for the
 * plan and the output's caps. */
#pragma once

#include <gst/base/gstbasetransform.h>

gboolean cts_element_start (GstBaseTransform *base);
gboolean cts_element_stop (GstBaseTransform *base);
gboolean cts_element_sink_event (GstBaseTransform *base, GstEvent *event);
void cts_element_before_transform (GstBaseTransform *base, GstBuffer *buffer);
GstFlowReturn cts_element_submit_input_buffer (
    GstBaseTransform *base, gboolean discont, GstBuffer *buffer);
