/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* NNStreamer's caps for a tensor. */
#pragma once

#include "caps/video-info.h"

/* Leaves the type and the dimensions open, so that bad ones reach the element,
 * which can say what is wrong with them. */
void cts_tensor_caps_append (GstCaps *caps, gboolean with_cuda);

/* Adds to @caps, which it consumes, the other side of each of @from's
 * structures that is a tensor or can become one. @supported are that side's. */
GstCaps *cts_tensor_caps_transform (GstCaps *caps, GstPadDirection direction,
    const GstCaps *from, GstCaps *supported);

/* Whether @caps allow tensors alone. */
gboolean cts_tensor_caps_are_only (const GstCaps *caps);

/* Open dimensions are those of one planar @picture. */
GstCaps *cts_tensor_caps_fixate (
    const GstCaps *allowed, const CtsVideo *in, const CtsShape *picture);
