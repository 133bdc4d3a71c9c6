/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The operations that take R'G'B' from one colour space to another. */
#pragma once

#include "plan/color/ops.h"

/* The curve by which @layout's stream was encoded, for linear-light. */
CtsCurve cts_layout_get_curve (const CtsLayout *layout);

/* Whether @settings convert, and do not only relabel. */
gboolean cts_spaces_differ (const CtsColorSpace *from, const CtsColorSpace *to,
    const CtsSettings *settings);

/* For spaces that differ. The result is within 0 to 1. */
void cts_color_ops_add_conversion (CtsColorOps *ops, const CtsColorSpace *from,
    const CtsColorSpace *to, const CtsSettings *settings);
