/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the properties and the input into a plan, and decides on passthrough.
 */
#pragma once

#include "instance.h"

/* Takes the snapshot of the properties, if they have changed. */
void cts_read_properties (GstCudaTexScale *self);
gboolean cts_update_plan (GstCudaTexScale *self, GError **error);
void cts_set_passthrough (GstCudaTexScale *self, gboolean passthrough);
/* Gives other threads the map; @shown once a frame has gone through it. */
void cts_publish_map (GstCudaTexScale *self, CtsBatch *batch, gboolean shown);
/* @buffer_time stands in for a frame rate that the caps lack. */
void cts_update_latency (GstCudaTexScale *self, GstClockTime buffer_time);
