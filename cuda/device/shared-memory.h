/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each kernel's split between shared memory and the texture cache. */
#pragma once

#include "device/kernel.h"

/* Sets it for the cache's users in @prepared, unless they are in the set
 * @settled, and adds them to that. */
gboolean cts_shared_memory_settle (GHashTable *settled,
    const CtsPrepared *prepared, const CtsCapabilities *gpu, GError **error);
