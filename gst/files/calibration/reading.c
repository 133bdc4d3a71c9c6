/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "files/calibration/reading.h"

void
cts_reading_note (CtsReading *self, const char *what, const CtsNode *node)
{
  char *sources = self->camera->sources;
  g_autofree char *note = node
      ? g_strdup_printf ("%s%s from %s", *sources ? ", " : "", what, node->key)
      : NULL;

  if (note)
    g_strlcat (sources, note, sizeof self->camera->sources);
}
