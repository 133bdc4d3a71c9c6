/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parsers. Each takes UTF-8, and appends its values to a tree. */
#pragma once

#include "files/calibration/tree.h"

G_BEGIN_DECLS

gboolean cts_document_read_yaml (
    CtsDocument *self, const char *text, GError **error);
gboolean cts_document_read_json (
    CtsDocument *self, const char *text, GError **error);
gboolean cts_document_read_xml (
    CtsDocument *self, const char *text, GError **error);

G_END_DECLS
