/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Interlaced input, and the progressive output that it can become. */
#pragma once

#include "caps/video-info.h"

/* Adds to @caps, which it consumes, what they become when deinterlaced, or for
 * GST_PAD_SRC what they can be deinterlaced from. */
GstCaps *cts_scan_caps_extend (GstCaps *caps, GstPadDirection direction);

/* The part of @allowed that suits the input best: interlaced as it is unless it
 * must be @progressive, and at its frame rate. */
GstCaps *cts_scan_caps_narrow (GstCaps *allowed, const GstCaps *in_caps,
    const CtsVideo *in, gboolean progressive);

/* Fails if @out asks for a change of scan that the element does not make. */
gboolean cts_scan_check_pair (
    const CtsVideo *in, const CtsVideo *out, GError **error);

/* Whether @out has a frame for each field of @in. */
gboolean cts_scan_doubles_rate (const CtsVideo *in, const CtsVideo *out);
