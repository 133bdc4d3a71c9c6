/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "messages.h"

#include "cts.h"

GST_DEBUG_CATEGORY (cts_debug);

static void
post (gpointer element, GstMessageType type, const GError *error)
{
  const struct {
    GQuark domain;
    int code;
  } kinds[] = {
    [CTS_ERROR_SETTINGS] = { GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS },
    [CTS_ERROR_LAYOUT] = { GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT },
    [CTS_ERROR_NO_DEVICE] = { GST_RESOURCE_ERROR,
        GST_RESOURCE_ERROR_NOT_FOUND },
    [CTS_ERROR_DEVICE] = { GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED },
    [CTS_ERROR_MEMORY] = { GST_RESOURCE_ERROR,
        GST_RESOURCE_ERROR_NO_SPACE_LEFT },
    [CTS_ERROR_INTERLACED] = { GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS },
  };
  const int kind = error->domain == CTS_ERROR ? error->code : CTS_ERROR_DEVICE;

  GST_WARNING_OBJECT (element, "%s", error->message);
  gst_element_message_full (GST_ELEMENT_CAST (element), type,
      kinds[kind].domain, kinds[kind].code, g_strdup (error->message), NULL,
      __FILE__, G_STRFUNC, __LINE__);
}

void
cts_post_error (gpointer element, const GError *error)
{
  post (element, GST_MESSAGE_ERROR, error);
}

void
cts_post_warning (gpointer element, const GError *error)
{
  post (element, GST_MESSAGE_WARNING, error);
}
