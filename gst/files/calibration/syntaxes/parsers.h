/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parsers. Each but the last takes UTF-8, and appends its values to a tree.
 */
#pragma once

#include "files/calibration/tree.h"

G_BEGIN_DECLS

gboolean cts_document_read_yaml (
    CtsDocument *self, const char *text, GError **error);
gboolean cts_document_read_json (
    CtsDocument *self, const char *text, GError **error);
gboolean cts_document_read_xml (
    CtsDocument *self, const char *text, GError **error);
/* These two cut up @text. */
gboolean cts_document_read_ini (CtsDocument *self, char *text, GError **error);
gboolean cts_document_read_ost (CtsDocument *self, char *text, GError **error);
gboolean cts_document_read_npz (CtsDocument *self, const void *data, gsize size,
    gsize max_bytes, GError **error);

G_END_DECLS
