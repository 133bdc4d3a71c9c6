/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ask.h"

#include "support/program.h"

static GstStructure *
stats_of (GstElement *scaler)
{
  GstStructure *stats = NULL;

  g_object_get (scaler, "stats", &stats, NULL);
  return stats;
}

guint64
stats_number (GstElement *scaler, const char *field)
{
  g_autoptr (GstStructure) stats = stats_of (scaler);
  guint64 number = 0;

  if (!gst_structure_get_uint64 (stats, field, &number))
    fail_test ("stats has no number '%s'", field);
  return number;
}

const char *
stats_string (GstElement *scaler, const char *field)
{
  g_autoptr (GstStructure) stats = stats_of (scaler);
  const char *text = gst_structure_get_string (stats, field);

  if (!text)
    fail_test ("stats has no string '%s'", field);
  return g_intern_string (text ? text : "");
}

/* A filtered pop frees messages under the bus's lock, and deadlocks when that
 * disposes of a linked pad. */
static void
drain (GstBus *bus, GPtrArray *errors, GPtrArray *warnings)
{
  GstMessage *message;

  while ((message = gst_bus_pop (bus))) {
    g_autoptr (GError) error = NULL;
    g_autofree char *details = NULL;

    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
      gst_message_parse_error (message, &error, &details);
      g_ptr_array_add (errors,
          g_strdup_printf ("%s (%s)", error->message, details ? details : ""));
    } else if (warnings && GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING) {
      gst_message_parse_warning (message, &error, NULL);
      g_ptr_array_add (warnings, g_strdup (error->message));
    }
    gst_message_unref (message);
  }
}

GPtrArray *
bus_pop_errors (GstBus *bus)
{
  GPtrArray *errors = g_ptr_array_new_with_free_func (g_free);

  drain (bus, errors, NULL);
  return errors;
}

char *
bus_pop_error (GstBus *bus)
{
  g_autoptr (GPtrArray) errors = bus_pop_errors (bus);

  return errors->len ? g_ptr_array_steal_index (errors, 0) : NULL;
}

GPtrArray *
bus_pop_warnings (GstBus *bus)
{
  g_autoptr (GPtrArray) errors = g_ptr_array_new_with_free_func (g_free);
  GPtrArray *warnings = g_ptr_array_new_with_free_func (g_free);

  drain (bus, errors, warnings);
  if (errors->len)
    fail_test ("an error was posted: %s", (char *) errors->pdata[0]);
  return warnings;
}

GstContext *
element_cuda_context (GstElement *element)
{
  g_autoptr (GstQuery) query = gst_query_new_context ("gst.cuda.context");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "src");
  GstContext *context = NULL;

  if (gst_pad_query (pad, query))
    gst_query_parse_context (query, &context);
  return context ? gst_context_ref (context) : NULL;
}
