/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses the output's size and pixel aspect ratio. */
#pragma once

#include <gst/gst.h>

#include "cts.h"

/* Fixes width, height and pixel-aspect-ratio in @allowed, as near as it lets
 * them come to the shape, and then the size, of @picture in whole pixels. A
 * side that follows from the other is rounded to a multiple of its @step. A
 * projected view fills any size, so @fit does not apply to it. */
void cts_size_fixate (GstStructure *allowed, const CtsShape *picture,
    const int step[2], CtsFit fit);
