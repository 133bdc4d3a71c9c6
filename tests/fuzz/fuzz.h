/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the libFuzzer targets share. A broken promise aborts. */
#pragma once

#include <stdint.h>

#include "cts.h"

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

/* Either there is a @result or an @error that can be shown, never both. Clears
 * @error, and returns whether there is a result. */
gboolean fuzz_succeeded (gboolean result, GError **error);

CtsLayout fuzz_layout (const char *format, int width, int height);

/* Plans, maps points and a rectangle, and runs a frame if it is small. */
void fuzz_use_settings (const CtsSettings *settings, const CtsLayout *in,
    const CtsLayout *out, CtsCpuLevel level);
