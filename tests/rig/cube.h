/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* .cube files for the element to read. */
#pragma once

#include <gst/gst.h>

/* Writes @text to a new file, which the caller removes; returns its path. */
char *temporary_cube (const char *text);

/* Sets lut-file to pattern_lut()'s table of this @name, whose domains must be
 * 0 to 1. The file is gone on return. */
void set_lut_file (GstElement *scaler, const char *name);
