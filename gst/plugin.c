/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Registers the element. Nothing here touches the driver, so the plugin loads
 * on any machine. */
#include "element.h"
#include "messages.h"

#define PACKAGE "cudatexscale"

static gboolean
plugin_init (GstPlugin *plugin)
{
  GST_DEBUG_CATEGORY_INIT (cts_debug, PACKAGE, 0, "CUDA texture scaler");
  return gst_element_register (
      plugin, "cudatexscale", GST_RANK_NONE, GST_TYPE_CUDA_TEX_SCALE);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, cudatexscale,
    "Scales video through CUDA texture objects, or on the CPU", plugin_init,
    CTS_VERSION, "LGPL", PACKAGE, "Unknown package origin")
