/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Warp maps in NumPy's files; docs/files.md lists the forms. Errors are
 * CTS_ERROR_SETTINGS, unless memory runs out. */
#pragma once

#include "cts.h"

/* Usable from any thread. It holds both coordinates, or only one. */
typedef struct CtsMapFile CtsMapFile;

/* Errors name the file. */
CtsMapFile *cts_map_file_read (const char *path, GError **error);
CtsMapFile *cts_map_file_parse (const void *data, gsize size, GError **error);
void cts_map_file_free (CtsMapFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CtsMapFile, cts_map_file_free)

/* The table of map-file's @self, with map-y-file's @y or NULL. It is the same
 * one while @y is, and lasts as long as both files do. */
CtsRemapTable *cts_map_file_get_table (
    CtsMapFile *self, CtsMapFile *y, GError **error);
