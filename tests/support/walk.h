/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Random jobs, as text for job_parse(). */
#pragma once

#include <glib.h>

/* Any sizes, sampler and colour spaces, with no geometry but fit. */
char *walk_scale (GRand *rand);

/* Small frames through every step of the map, clear of horizons, with one of
 * the jobs' endings that @sampler spells for job_expand(). */
char *walk_map (GRand *rand, const char *sampler);
