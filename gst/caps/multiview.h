/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stereo video that packs both eyes into one frame. Its caps hold for the
 * output only while the map leaves each eye in its own part. */
#pragma once

#include "caps/video-info.h"

/* What else @structure may be on the other pad, or NULL: mono for packed input,
 * and packed for mono output. */
GstStructure *cts_multiview_new_alternative (
    const GstStructure *structure, GstPadDirection direction);

gboolean cts_multiview_is_packed (const CtsVideo *video);

/* Whether @in's multiview-mode still describes what @plan makes. */
gboolean cts_multiview_is_kept (
    const CtsPlan *plan, const CtsVideo *in, const CtsVideo *out);

/* Consumes the output's fixed @caps, and returns them with @in's multiview-mode
 * if it is @kept and as mono if not, unless @allowed rules that out. */
GstCaps *cts_multiview_fixate (
    GstCaps *caps, const GstCaps *allowed, const CtsVideo *in, gboolean kept);
