/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "route.h"

#include "support/program.h"

const Route route_cpu = { "cpu", "cpu", FALSE, FALSE };
const Route route_cuda = { "cuda", "cuda", FALSE, FALSE };
const Route route_cuda_in = { "cuda-memory-in", "cuda", TRUE, FALSE };
const Route route_cuda_out = { "cuda-memory-out", "cuda", FALSE, TRUE };
const Route route_cuda_both = { "cuda-memory", "cuda", TRUE, TRUE };

typedef struct {
  const Route *route;
  RouteTest test;
} Entry;

static void
run_entry (gconstpointer data)
{
  const Entry *entry = data;
  const Route *route = entry->route;

  if (g_str_equal (route->backend, "cuda") && skip_without_gpu ())
    return;
  if ((route->cuda_in || route->cuda_out) &&
      !gst_registry_check_feature_version (
          gst_registry_get (), "cudaupload", 1, 22, 0))
    skip_gpu_test ("GStreamer's nvcodec plugin offers no cudaupload");
  else
    entry->test (route);
}

void
add_route_test (const char *path, const Route *route, RouteTest test)
{
  g_autofree char *full_path = g_strdup_printf ("%s/%s", path, route->name);
  /* GLib would free only those of the tests that it runs. */
  static GSList *entries;

  entries = g_slist_prepend (
      entries, g_memdup2 (&(Entry){ route, test }, sizeof (Entry)));
  g_test_add_data_func (full_path, entries->data, run_entry);
}

void
add_test_on_both_backends (const char *path, RouteTest test)
{
  add_route_test (path, &route_cpu, test);
  add_route_test (path, &route_cuda, test);
}

void
add_test_on_every_route (const char *path, RouteTest test)
{
  add_test_on_both_backends (path, test);
  add_route_test (path, &route_cuda_in, test);
  add_route_test (path, &route_cuda_out, test);
  add_route_test (path, &route_cuda_both, test);
}

char *
route_describe_with (
    const Route *route, const char *before, const char *properties)
{
  return g_strdup_printf ("%s%scudatexscale name=scaler backend=%s %s%s",
      route->cuda_in ? "cudaupload name=upload ! video/x-raw(" CUDA_FEATURE
                       ") ! "
                     : "",
      before, route->backend, properties,
      route->cuda_out ? " ! video/x-raw(" CUDA_FEATURE
                        ") ! cudadownload name=download"
                      : "");
}

char *
route_describe (const Route *route)
{
  return route_describe_with (route, "", "");
}

static gboolean
can_upload (const char *format)
{
  g_autoptr (GstElement) upload =
      gst_object_ref_sink (gst_element_factory_make ("cudaupload", NULL));
  g_autoptr (GstCaps) offer =
      gst_pad_template_get_caps (gst_element_get_pad_template (upload, "src"));
  g_autofree char *text =
      g_strconcat ("video/x-raw(" CUDA_FEATURE "),format=", format, NULL);
  g_autoptr (GstCaps) wanted = gst_caps_from_string (text);

  return gst_caps_can_intersect (offer, wanted);
}

static gboolean
fits_cuda_memory (const GstVideoInfo *info)
{
  GstVideoFormat format = GST_VIDEO_INFO_FORMAT (info);

  if (!can_upload (GST_VIDEO_INFO_NAME (info)))
    return FALSE;
  /* GStreamer's copies leave out half of such a row's last word. */
  if (format == GST_VIDEO_FORMAT_YUY2 || format == GST_VIDEO_FORMAT_UYVY)
    return info->width % 2 == 0;
  /* From 1.24, GStreamer allocates such a frame one chroma row short. */
  if (format == GST_VIDEO_FORMAT_NV21 && info->height % 2)
    return !GST_CHECK_VERSION (1, 24, 0);
  /* Before 1.24 such a frame's V plane starts within U's last row. */
  return GST_CHECK_VERSION (1, 24, 0) || info->height % 2 == 0 ||
      GST_VIDEO_INFO_N_PLANES (info) < 3 || info->finfo->h_sub[1] == 0;
}

gboolean
route_carries (const Route *route, const RefJob *job)
{
  return (!route->cuda_in || fits_cuda_memory (&job->in)) &&
      (!route->cuda_out || fits_cuda_memory (&job->out));
}
