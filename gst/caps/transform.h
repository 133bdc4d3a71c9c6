/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the pads take, and how one side's caps lead to the other's. */
#pragma once

#include "caps/video-info.h"

/* Everything a pad takes, with or without CUDA memory. */
GstCaps *cts_caps_new_supported (GstPadDirection direction, gboolean with_cuda);

/* What the other pad can be while the one of @direction has @caps. Lists @caps'
 * formats first, and their kind of memory before the other. @filter may be
 * NULL. */
GstCaps *cts_caps_transform (GstPadDirection direction, GstCaps *caps,
    GstCaps *filter, gboolean with_cuda);

/* Picks the output's caps from @allowed. @in is what @in_caps say, and @picture
 * what is left of it after cropping and turning. */
GstCaps *cts_caps_fixate (const GstCaps *in_caps, const CtsVideo *in,
    const GstCaps *allowed, const CtsShape *picture, CtsFit fit);

/* Whether @allowed names the size of the fixed caps @chosen. */
gboolean cts_caps_fix_size (const GstCaps *allowed, const GstCaps *chosen);
