/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a map in an .npy or .npz file, and warps with it. */
#include "files/map.h"

#include "fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  const CtsLayout layout = fuzz_layout ("NV12", 12, 6);
  GError *error = NULL;
  g_autoptr (CtsMapFile) file = cts_map_file_parse (data, size, &error);
  CtsSettings settings;

  cts_settings_init (&settings);
  settings.map = file
      ? cts_map_file_get_table (file, size % 16 == 4 ? file : NULL, &error)
      : NULL;
  if (fuzz_succeeded (settings.map != NULL, &error)) {
    fuzz_use_settings (&settings, &layout, &layout, CTS_CPU_BEST);
    fuzz_use_settings (&settings, &layout, &layout, CTS_CPU_PLAIN);
  }
  return 0;
}
