/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Settles the output's caps and both sides' pools. */
#pragma once

#include "instance.h"

gboolean cts_needs_new_size (const CtsState *state);

/* Whether the properties need @out to be progressive, and it is not. */
gboolean cts_would_mix_fields (
    const CtsState *state, const CtsVideo *frame, const CtsVideo *out);

/* Takes the caps in @event, and returns TRUE, if they change only HDR metadata
 * and the output is SDR. There is then nothing to negotiate. */
gboolean cts_absorb_caps (GstCudaTexScale *self, GstEvent *event);

/* GstBaseTransform's methods. */
GstCaps *cts_element_fixate_caps (GstBaseTransform *base,
    GstPadDirection direction, GstCaps *caps, GstCaps *other_caps);
gboolean cts_element_set_caps (
    GstBaseTransform *base, GstCaps *in_caps, GstCaps *out_caps);
gboolean cts_element_propose_allocation (
    GstBaseTransform *base, GstQuery *decide_query, GstQuery *query);
gboolean cts_element_decide_allocation (
    GstBaseTransform *base, GstQuery *query);
