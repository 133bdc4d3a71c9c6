/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the current context's GPU can do. */
#pragma once

#include "device/kernel.h"

/* Fails with the reason if the driver or the GPU cannot run this build. */
gboolean cts_capabilities_query (CtsCapabilities *gpu, GError **error);

/* Runs a small kernel to fill in the rest of @gpu, and waits for @stream. */
gboolean cts_capabilities_probe (
    CtsCapabilities *gpu, cudaStream_t stream, GError **error);
