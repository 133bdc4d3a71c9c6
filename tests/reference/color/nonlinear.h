/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Jobs that no one matrix can do: with a change of colour space, a LUT or
 * linear light. They work on whole pixels, and then reduce chroma. */
#pragma once

#include "reference/work.h"

/* Replaces the colour of @output. Its alpha must be there already, filtered
 * with the border's. */
void ref_make_nonlinear (const RefWork *work, RefImage *output);
