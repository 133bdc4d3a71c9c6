/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The plugin's debug category, and the element's messages on the bus. */
#pragma once

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN (cts_debug);
#define GST_CAT_DEFAULT cts_debug

void cts_post_error (gpointer element, const GError *error);
void cts_post_warning (gpointer element, const GError *error);
