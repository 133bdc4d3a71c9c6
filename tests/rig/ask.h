/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the element says of itself. */
#pragma once

#include <gst/gst.h>

/* Fields of the `stats` property. The string is interned. */
guint64 stats_number (GstElement *scaler, const char *field);
const char *stats_string (GstElement *scaler, const char *field);

/* Empties @bus, and returns its errors with their details. */
GPtrArray *bus_pop_errors (GstBus *bus);
/* The first of those, or NULL. */
char *bus_pop_error (GstBus *bus);
/* Empties @bus, and returns its warnings' texts. An error fails the test. */
GPtrArray *bus_pop_warnings (GstBus *bus);

/* The CUDA context that @element holds, or NULL. */
GstContext *element_cuda_context (GstElement *element);
