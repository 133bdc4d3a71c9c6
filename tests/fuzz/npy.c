/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads an .npy map, and warps with it. */
#include "files/npy.h"

#include "fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  const CtsLayout layout = fuzz_layout ("NV12", 12, 6);
  GError *error = NULL;
  g_autoptr (CtsRemapTable) map = cts_npy_parse_map (data, size, &error);
  CtsSettings settings;

  cts_settings_init (&settings);
  settings.map = map;
  if (fuzz_succeeded (map != NULL, &error)) {
    fuzz_use_settings (&settings, &layout, &layout, CTS_CPU_BEST);
    fuzz_use_settings (&settings, &layout, &layout, CTS_CPU_PLAIN);
  }
  return 0;
}
