/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Numeric properties whose bad values reach the element, which can then name
 * them on the bus. */
#pragma once

#include <gst/gst.h>

#include "cts.h"

/* As g_param_spec_double(), but it lets NaN through. */
GParamSpec *cts_param_spec_double (const char *name, const char *nick,
    const char *blurb, double min, double max, double initial,
    GParamFlags flags);

/* A GstValueArray whose items may be of any types. */
GParamSpec *cts_param_spec_numbers (
    const char *name, const char *nick, const char *blurb, GParamFlags flags);

/* An item that is not a number is read as NaN. Zeroes all that is not set. */
void cts_numbers_from_value (CtsNumbers *numbers, const GValue *array);
void cts_numbers_to_value (const CtsNumbers *numbers, GValue *array);

/* All of an array's numbers, as doubles; NULL if it has none. */
GArray *cts_list_from_value (const GValue *array);
void cts_array_append_doubles (
    GValue *array, const double *values, guint count);
