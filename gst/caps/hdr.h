/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caps fields that say how bright HDR is: content-light-level and
 * mastering-display-info. */
#pragma once

#include <gst/gst.h>

#include "cts.h"

void cts_hdr_remove_fields (GstStructure *structure);
gboolean cts_hdr_has_fields (const GstStructure *structure);

/* Returns a copy of the fixed @caps without them. */
GstCaps *cts_hdr_strip_caps (const GstCaps *caps);

/* In nits; 0 if @in states none that can be believed. Logs each field that it
 * passes over, in @element's name. */
double cts_hdr_get_input_peak (
    const GstStructure *in, CtsTransfer transfer, gpointer element);

/* The peak that @out demands, in nits; 0 if its fields only follow @in's. */
double cts_hdr_get_output_peak (const GstStructure *in, CtsTransfer from,
    const GstStructure *out, CtsTransfer to);

/* Gives @out those of @in's fields that it leaves open, lowered to its peak. */
void cts_hdr_fixate (const GstStructure *in, CtsTransfer from,
    GstStructure *out, CtsTransfer to);
