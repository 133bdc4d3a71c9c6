/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding and sharing the CUDA context. */
#include "gpu/private.h"

#include "messages.h"

CtsGpu *
cts_gpu_new (GstElement *element)
{
  CtsGpu *self = g_new0 (CtsGpu, 1);
  self->element = element;
  self->held = cts_held_inputs_new ();
  g_mutex_init (&self->lock);
  return self;
}

void
cts_gpu_free (CtsGpu *self)
{
  cts_gpu_close (self);
  cts_held_inputs_free (self->held);
  g_mutex_clear (&self->lock);
  g_free (self);
}

/* Done before GStreamer tries, which would give no cause, and in 1.22 does not
 * survive a failed cuInit(). */
static gboolean
check_driver (int device_id, GError **error)
{
  if (!gst_cuda_load_library ()) {
    g_set_error_literal (error, CTS_ERROR, CTS_ERROR_NO_DEVICE,
        "The NVIDIA driver (libcuda.so.1) could not be loaded: it is missing, "
        "or too old for GStreamer");
    return FALSE;
  }

  int count = 0;
  CUresult result = CuInit (0);
  if (result == CUDA_SUCCESS)
    result = CuDeviceGetCount (&count);
  if (result != CUDA_SUCCESS) {
    const char *text = NULL;
    CuGetErrorString (result, &text);
    g_set_error (error, CTS_ERROR, CTS_ERROR_NO_DEVICE,
        "The NVIDIA driver did not start: %s (CUDA error %d)",
        text ? text : "no reason given", (int) result);
    return FALSE;
  }
  if (MAX (device_id, 0) >= count) {
    g_set_error (error, CTS_ERROR, CTS_ERROR_NO_DEVICE,
        "There is no CUDA device %d; the driver counts %d", MAX (device_id, 0),
        count);
    return FALSE;
  }
  return TRUE;
}

/* The CUDA context inside @context, if there is one and its device suits. */
static GstCudaContext *
unwrap_context (CtsGpu *self, GstContext *context)
{
  GstCudaContext *result = NULL;
  gst_cuda_handle_set_context (
      self->element, context, self->device_id, &result);
  return result;
}

/* The latest that an application or a bin has set on the element. */
static GstCudaContext *
get_given_context (CtsGpu *self)
{
  g_autoptr (GstContext) context =
      gst_element_get_context (self->element, GST_CUDA_CONTEXT_TYPE);
  return unwrap_context (self, context);
}

static GstCudaContext *
ask_peer (CtsGpu *self, const char *pad_name)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (self->element, pad_name);
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CUDA_CONTEXT_TYPE);
  GstContext *context = NULL;
  if (gst_pad_peer_query (pad, query))
    gst_query_parse_context (query, &context);
  return unwrap_context (self, context);
}

static void
set_searcher (CtsGpu *self, GThread *thread)
{
  g_mutex_lock (&self->lock);
  self->searcher = thread;
  g_mutex_unlock (&self->lock);
}

/* The answers come back through cts_gpu_offer_context(), in this thread. No
 * lock is held meanwhile, since neighbours may be asking us the same. */
static GstCudaContext *
search_context (CtsGpu *self)
{
  set_searcher (self, g_thread_self ());
  gst_cuda_ensure_element_context (
      self->element, self->device_id, &self->found);
  set_searcher (self, NULL);
  return g_steal_pointer (&self->found);
}

void
cts_gpu_offer_context (CtsGpu *self, GstContext *context)
{
  g_mutex_lock (&self->lock);
  if (self->searcher == g_thread_self ())
    gst_cuda_handle_set_context (
        self->element, context, self->device_id, &self->found);
  g_mutex_unlock (&self->lock);
}

static void
replace_context (CtsGpu *self, GstCudaContext *context)
{
  GstCudaContext *old = self->context;
  gst_clear_mini_object (&self->pool_stream);
  gst_clear_mini_object (&self->backend_stream);
  g_mutex_lock (&self->lock);
  self->context = context;
  g_mutex_unlock (&self->lock);
  gst_clear_object (&old);
}

gboolean
cts_gpu_open (CtsGpu *self, int device_id, GError **error)
{
  if (!check_driver (device_id, error))
    return FALSE;
  gst_cuda_memory_init_once ();

  self->device_id = device_id;
  GstCudaContext *context = get_given_context (self);
  self->was_given = context != NULL;
  if (!context)
    context = search_context (self);
  if (!context) {
    g_set_error (error, CTS_ERROR, CTS_ERROR_NO_DEVICE,
        "No context could be created on CUDA device %d, which may be out of "
        "memory or reserved by another process",
        MAX (device_id, 0));
    return FALSE;
  }
  replace_context (self, context);
  return TRUE;
}

void
cts_gpu_close (CtsGpu *self)
{
  replace_context (self, NULL);
}

gboolean
cts_gpu_answer_query (CtsGpu *self, GstQuery *query)
{
  g_mutex_lock (&self->lock);
  gboolean answered = self->context &&
      gst_cuda_handle_context_query (self->element, query, self->context);
  g_mutex_unlock (&self->lock);
  return answered;
}

GstObject *
cts_gpu_find_later_context (CtsGpu *self)
{
  if (!self->context)
    return NULL;

  /* One given in READY comes first; then that of a neighbour linked since. */
  GstCudaContext *context = get_given_context (self);
  if (context == self->context && !self->was_given)
    gst_clear_object (&context);
  if (!context)
    context = ask_peer (self, "src");
  if (!context)
    context = ask_peer (self, "sink");
  if (context == self->context)
    gst_clear_object (&context);
  return GST_OBJECT_CAST (context);
}

void
cts_gpu_adopt_context (CtsGpu *self, GstObject *context)
{
  GST_INFO_OBJECT (self->element, "Moving to %" GST_PTR_FORMAT, context);
  replace_context (self, GST_CUDA_CONTEXT_CAST (context));
}

gboolean
cts_gpu_push (CtsGpu *self, GError **error)
{
  if (!self->context || gst_cuda_context_push (self->context))
    return TRUE;
  g_set_error_literal (error, CTS_ERROR, CTS_ERROR_DEVICE,
      "cuCtxPushCurrent failed: the CUDA context cannot be used");
  return FALSE;
}

void
cts_gpu_pop (CtsGpu *self)
{
  if (self->context)
    gst_cuda_context_pop (NULL);
}
