/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a .cube file, and grades with it. */
#include "files/cube.h"

#include "fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  const CtsLayout layout = fuzz_layout ("RGBx", 12, 6);
  GError *error = NULL;
  g_autoptr (CtsLut) lut = cts_cube_parse (data, size, &error);
  CtsSettings settings;

  cts_settings_init (&settings);
  settings.lut = lut;
  if (fuzz_succeeded (lut != NULL, &error)) {
    fuzz_use_settings (&settings, &layout, &layout, CTS_CPU_BEST);
    fuzz_use_settings (&settings, &layout, &layout, CTS_CPU_PLAIN);
  }
  return 0;
}
