/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GstBaseTransform's methods for events and frames. */
#pragma once

#include <gst/base/gstbasetransform.h>

gboolean cts_element_start (GstBaseTransform *base);
gboolean cts_element_stop (GstBaseTransform *base);
gboolean cts_element_sink_event (GstBaseTransform *base, GstEvent *event);
GstFlowReturn cts_element_submit_input_buffer (
    GstBaseTransform *base, gboolean discont, GstBuffer *buffer);
GstFlowReturn cts_element_generate_output (
    GstBaseTransform *base, GstBuffer **out_buffer);
