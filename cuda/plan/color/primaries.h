/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Linear RGB in each set of primaries. */
#pragma once

#include "plan/geometry/matrix.h"

/* To CIE XYZ, with the primaries' own white adapted to D65. */
CtsMatrix cts_primaries_to_xyz (CtsPrimaries primaries);

/* To cone responses, which are 1 for white. */
CtsMatrix cts_primaries_to_lms (CtsPrimaries primaries);

/* Whether @mode converts from one to the other. */
gboolean cts_primaries_differ (
    CtsPrimaries a, CtsPrimaries b, CtsConvertMode mode);
