/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "properties/param-specs.h"

#include <math.h>
#include <string.h>

static gboolean
double_validate (GParamSpec *spec, GValue *value)
{
  const GParamSpecDouble *range = (const GParamSpecDouble *) spec;
  const double number = g_value_get_double (value);
  if (!(number < range->minimum || number > range->maximum))
    return FALSE;
  g_value_set_double (value, CLAMP (number, range->minimum, range->maximum));
  return TRUE;
}

static void
double_class_init (gpointer klass, gpointer data)
{
  G_PARAM_SPEC_CLASS (klass)->value_validate = double_validate;
#if GLIB_CHECK_VERSION(2, 74, 0)
  G_PARAM_SPEC_CLASS (klass)->value_is_valid = NULL;
#endif
}

GParamSpec *
cts_param_spec_double (const char *name, const char *nick, const char *blurb,
    double min, double max, double initial, GParamFlags flags)
{
  static const char type_name[] = "GstCudaTexScaleParamDouble";
  GType type = g_type_from_name (type_name);
  if (!type)
    type = g_type_register_static_simple (G_TYPE_PARAM_DOUBLE, type_name,
        sizeof (GParamSpecClass), double_class_init, sizeof (GParamSpecDouble),
        NULL, 0);

  GParamSpecDouble *spec =
      g_param_spec_internal (type, name, nick, blurb, flags);
  spec->minimum = min;
  spec->maximum = max;
  spec->default_value = initial;
  return G_PARAM_SPEC (spec);
}

/* Given a spec for the items, GStreamer would refuse an int among doubles. */
GParamSpec *
cts_param_spec_numbers (
    const char *name, const char *nick, const char *blurb, GParamFlags flags)
{
  return gst_param_spec_array (name, nick, blurb, NULL, flags);
}

static int
count_kept (const CtsNumbers *numbers)
{
  return MIN (numbers->count, (int) G_N_ELEMENTS (numbers->values));
}

/* NaN for what is not a number. */
static double
nth_number (const GValue *array, guint i)
{
  g_auto (GValue) item = G_VALUE_INIT;
  g_value_init (&item, G_TYPE_DOUBLE);
  return g_value_transform (gst_value_array_get_value (array, i), &item)
      ? g_value_get_double (&item)
      : NAN;
}

void
cts_array_append_doubles (GValue *array, const double *values, guint count)
{
  for (guint i = 0; i < count; i++) {
    GValue item = G_VALUE_INIT;
    g_value_set_double (g_value_init (&item, G_TYPE_DOUBLE), values[i]);
    gst_value_array_append_and_take_value (array, &item);
  }
}

void
cts_numbers_from_value (CtsNumbers *numbers, const GValue *array)
{
  memset (numbers, 0, sizeof *numbers);
  numbers->count = (int) gst_value_array_get_size (array);
  for (int i = 0; i < count_kept (numbers); i++)
    numbers->values[i] = nth_number (array, i);
}

void
cts_numbers_to_value (const CtsNumbers *numbers, GValue *array)
{
  cts_array_append_doubles (array, numbers->values, count_kept (numbers));
}

GArray *
cts_list_from_value (const GValue *array)
{
  const guint count = gst_value_array_get_size (array);
  GArray *list =
      count ? g_array_sized_new (FALSE, FALSE, sizeof (double), count) : NULL;
  for (guint i = 0; i < count; i++)
    g_array_append_vals (list, &(double){ nth_number (array, i) }, 1);
  return list;
}
