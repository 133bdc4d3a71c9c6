/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tensor.h"

#include "support/gpu.h"
#include "support/job.h"
#include "support/program.h"

#include <math.h>
#include <string.h>

Rig *
tensor_rig_new (const Route *route)
{
  g_autofree char *description = route_describe (
      &(Route){ route->name, route->backend, route->cuda_in, FALSE });

  return rig_new_described (route, description, rig_get_shared_context (route));
}

GstCaps *
tensor_caps (const Route *route, const char *fields)
{
  g_autofree char *text = g_strdup_printf (
      "other/tensors%s,format=static,num_tensors=1%s%s",
      route->cuda_out ? "(" CUDA_FEATURE ")" : "", *fields ? "," : "", fields);

  return gst_caps_from_string (text);
}

void
tensor_rig_set_job (Rig *rig, const char *text, TensorSpec spec)
{
  rig_expect (rig, text);
  scaler_set_properties (rig->scaler, text);

  const GstVideoInfo *item = &rig->job.out;
  const int sizes[] = { (int) item->finfo->n_components, item->width,
    item->height, (int) item->finfo->n_components };
  const int *size = sizes + !spec.interleaved;
  g_autofree char *fields =
      g_strdup_printf ("types=%s,dimensions=(string)%d:%d:%d:%d", spec.type,
          size[0], size[1], size[2], spec.n_items);

  rig_set_caps (rig,
      caps_with_peak (gst_video_info_to_caps (&rig->job.in), rig->job.in_peak),
      tensor_caps (rig->route, fields));
}

const GstStructure *
item_meta_of (GstBuffer *buffer)
{
  GstCustomMeta *meta =
      buffer ? gst_buffer_get_custom_meta (buffer, "CudaTexScaleMeta") : NULL;

  return meta ? gst_custom_meta_get_structure (meta) : NULL;
}

void
add_region_meta (GstBuffer *buffer, int id, CtsRect box)
{
  gst_buffer_add_video_region_of_interest_meta (
      buffer, "thing", box.x, box.y, box.width, box.height)
      ->id = id;
}

void
set_regions (GstElement *scaler, const CtsRegion *regions, int count)
{
  g_auto (GValue) array = G_VALUE_INIT;
  g_auto (GValue) number = G_VALUE_INIT;

  g_value_init (&array, GST_TYPE_ARRAY);
  g_value_init (&number, G_TYPE_DOUBLE);
  for (const CtsRegion *box = regions; box < regions + count; box++)
    for (int i = 0; i < 4; i++) {
      g_value_set_double (
          &number, (double[]){ box->x, box->y, box->width, box->height }[i]);
      gst_value_array_append_value (&array, &number);
    }
  g_object_set_property (G_OBJECT (scaler), "regions", &array);
}

/* Checking */

typedef struct {
  const RefJob *job;
  TensorSpec spec;
  gsize element_bytes, item_bytes;
  double most_error;
} Reader;

static double
half_value (guint16 bits)
{
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  const double size =
      exponent ? ldexp (1024 + fraction, exponent - 25) : ldexp (fraction, -24);

  return bits >> 15 ? -size : size;
}

static double
number_for (const CtsNumbers *numbers, int channel, double usual)
{
  return numbers->count == 0
      ? usual
      : numbers->values[numbers->count > 1 ? channel : 0];
}

/* Undoes the normalisation, onto a scale of 255. */
static double
read_code (const Reader *reader, const guint8 *item, int component, int pixel)
{
  const GstVideoInfo *info = &reader->job->out;
  const CtsSettings *settings = &reader->job->settings;
  const int n = (int) info->finfo->n_components;
  const int channel = settings->tensor_channels == CTS_CHANNELS_BGR
      ? n - 1 - component
      : component;
  const int at = reader->spec.interleaved
      ? pixel * n + channel
      : channel * info->width * info->height + pixel;

  if (reader->element_bytes == 1)
    return item[at];
  const double value = reader->element_bytes == 2
      ? half_value (((const guint16 *) item)[at])
      : ((const float *) item)[at];
  return 255 *
      (value * number_for (&settings->tensor_std, channel, 1) +
          number_for (&settings->tensor_mean, channel, 0));
}

static double
allowance (const Reader *reader, const RefComponent *want, int pixel)
{
  const gboolean rounded = reader->element_bytes == 1;

  if (reader->most_error > 0)
    return reader->most_error;
  if (want->widened && want->widened[pixel])
    return 6 + want->slack[pixel];
  return (want->new_color_space ? 1.5 : 1) + (rounded && want->dithered) +
      (want->slack ? want->slack[pixel] : 0);
}

static gboolean
shows_nothing (const RefJob *job, const CtsRegion *box)
{
  return box->width <= 0 || box->height <= 0 || box->x >= job->in.width ||
      box->y >= job->in.height || box->x + box->width <= 0 ||
      box->y + box->height <= 0;
}

static char *
check_item (const Reader *reader, const RefImage *input,
    const CtsRegion *region, const guint8 *item)
{
  RefJob job = *reader->job;

  if (region && shows_nothing (&job, region)) {
    /* Only border, whatever the address mode. */
    job.settings = job_parse ("RGB 1x1 -> 1x1").settings;
    job.settings.border_argb = reader->job->settings.border_argb;
    job.settings.pan_x = 1e5;
  } else if (region) {
    job.settings.has_region = TRUE;
    job.settings.region = *region;
  }
  g_autoptr (RefImage) want = ref_resample (&job, input);

  for (int c = 0; c < want->n_components; c++)
    for (int i = 0; i < job.out.width * job.out.height; i++) {
      const RefComponent *plane = &want->components[c];
      const double right = CLAMP (plane->codes[i], 0, 255),
                   got = read_code (reader, item, c, i);

      if (!(fabs (got - right) <= allowance (reader, plane, i)))
        return g_strdup_printf ("component %d at %d,%d is %.2f, not %.2f", c,
            i % job.out.width, i / job.out.width, got, right);
    }
  return NULL;
}

/* Through the pointer, with no regard for streams, as a model would read it. */
static guint8 *
read_tensor (const Rig *rig, GstBuffer *buffer, gsize size)
{
  guint8 *data = g_malloc (size);
  guint64 address = 0;

  gst_structure_get_uint64 (item_meta_of (buffer), "device-pointer", &address);
  g_assert_cmpint (address != 0, ==, rig->route->cuda_out);
  if (address)
    g_assert_null (gpu_copy (data, GSIZE_TO_POINTER (address), size));
  else
    gst_buffer_extract (buffer, 0, data, size);
  g_assert_cmpint (gst_buffer_memcmp (buffer, 0, data, size), ==, 0);
  return data;
}

gboolean
tensor_check (Rig *rig, TensorSpec spec, const RefImage *input,
    const CtsRegion *regions, int count, GstBuffer *buffer)
{
  const GstVideoInfo *info = &rig->job.out;
  Reader reader = { &rig->job, spec, .most_error = rig->most_error,
    .element_bytes =
        g_ascii_strtoull (spec.type + strcspn (spec.type, "813"), NULL, 10) /
        8 };
  reader.item_bytes = reader.element_bytes * info->width * info->height *
      info->finfo->n_components;
  const gsize size = reader.item_bytes * spec.n_items;
  int stated = 0;

  if (!item_meta_of (buffer) || gst_buffer_get_size (buffer) != size ||
      !gst_structure_get_int (item_meta_of (buffer), "count", &stated) ||
      stated != count) {
    fail_test (
        "%s: no buffer of %zu bytes and %d items", rig->text, size, count);
    return FALSE;
  }

  g_autofree guint8 *data = read_tensor (rig, buffer, size);
  for (int i = 0; i < count; i++) {
    g_autofree char *fault = check_item (&reader, input,
        regions ? &regions[i] : NULL, data + i * reader.item_bytes);
    if (fault) {
      fail_test ("%s %s%s by %s, item %d: %s", rig->text, spec.type,
          spec.interleaved ? " interleaved" : "",
          stats_string (rig->scaler, "kernel"), i, fault);
      return FALSE;
    }
  }
  for (gsize i = count * reader.item_bytes; i < size; i++)
    if (data[i]) {
      fail_test ("%s: a spare item is not zeros", rig->text);
      return FALSE;
    }
  return TRUE;
}
