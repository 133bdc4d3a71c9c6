/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "memory/allocation.h"

#include "memory/system-allocator.h"
#include "caps/video-info.h"
#include "memory/buffer-pool.h"
#include "memory/tensor-pool.h"

/* Frames that start on a cache line suit vector loads and DMA alike. */
#define ALIGN_MASK 63

typedef struct {
  GstCaps *caps; /* the query's */
  gboolean cuda, video_meta, is_tensor;
  guint size, min_buffers, max_buffers;
  GstAllocator *allocator; /* owned; may be NULL */
  GstAllocationParams params;
} Request;

static void
request_clear (Request *request)
{
  gst_clear_object (&request->allocator);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Request, request_clear)

static gboolean
request_init (Request *request, GstQuery *query, GError **error)
{
  CtsVideo video;
  gst_query_parse_allocation (query, &request->caps, NULL);
  if (!request->caps) {
    g_set_error_literal (
        error, CTS_ERROR, CTS_ERROR_LAYOUT, "The allocation query has no caps");
    return FALSE;
  }
  if (!cts_video_from_caps (&video, request->caps, error))
    return FALSE;
  if (video.cuda_caps && !video.is_tensor &&
      !cts_gpu_can_allocate (video.layout.format->name)) {
    g_set_error (error, CTS_ERROR, CTS_ERROR_LAYOUT,
        "%s cannot be held in CUDA memory", video.layout.format->name);
    return FALSE;
  }

  request->cuda = video.cuda_caps;
  request->is_tensor = video.is_tensor;
  request->size = (guint) video.info.size;
  gst_allocation_params_init (&request->params);
  request->params.align = ALIGN_MASK;
  return TRUE;
}

static GstAllocator *
new_system_allocator (CtsGpu *gpu)
{
  GstAllocator *pinned = cts_gpu_new_pinned_allocator (gpu);
  return pinned ? pinned : cts_host_allocator_new ();
}

/* Pools of these types hold whatever allocator they are given. */
static gboolean
is_generic (GstBufferPool *pool)
{
  return G_OBJECT_TYPE (pool) == GST_TYPE_VIDEO_BUFFER_POOL ||
      G_OBJECT_TYPE (pool) == GST_TYPE_BUFFER_POOL;
}

/* Any other pool, or a special allocator, saves its owner a copy, and is left
 * as it is. */
static void
configure_allocator (CtsGpu *gpu, GstBufferPool *pool, GstStructure *config,
    const Request *request)
{
  GstAllocator *present = NULL;
  GstAllocationParams own, params = request->params;
  g_autoptr (GstAllocator) ours = NULL;

  if (gst_buffer_pool_config_get_allocator (config, &present, &own))
    params.align |= own.align;
  GstAllocator *allocator = request->allocator ? request->allocator : present;
  if (is_generic (pool) && cts_allocator_is_plain (allocator))
    ours = new_system_allocator (gpu);
  /* A running pool accepts only the very configuration that it has. */
  if (ours && present && G_OBJECT_TYPE (present) == G_OBJECT_TYPE (ours))
    gst_object_replace ((GstObject **) &ours, GST_OBJECT_CAST (present));
  gst_buffer_pool_config_set_allocator (
      config, ours ? ours : allocator, &params);
}

/* Keeps what the pool's owner has configured, and updates the request's size
 * to the pool's, which padding may have raised. */
static gboolean
configure (CtsGpu *gpu, GstBufferPool *pool, Request *request)
{
  GstStructure *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, request->caps, request->size,
      request->min_buffers, request->max_buffers);
  if ((request->video_meta || request->cuda) && !request->is_tensor)
    gst_buffer_pool_config_add_option (
        config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (cts_gpu_owns_pool (gpu, pool))
    cts_gpu_share_stream (gpu, config);
  else
    configure_allocator (gpu, pool, config, request);

  gboolean accepted = gst_buffer_pool_set_config (pool, config);
  config = gst_buffer_pool_get_config (pool);
  /* A pool that refuses may leave a counter-offer. */
  if (!accepted && !gst_buffer_pool_is_active (pool) &&
      gst_buffer_pool_config_validate_params (config, request->caps,
          request->size, request->min_buffers, request->max_buffers))
    accepted = gst_buffer_pool_set_config (pool, gst_structure_copy (config));
  if (accepted)
    gst_buffer_pool_config_get_params (
        config, NULL, &request->size, NULL, NULL);
  gst_structure_free (config);
  return accepted;
}

void
cts_allocation_set_error (GError **error, gsize size, gboolean cuda)
{
  g_set_error (error, CTS_ERROR, CTS_ERROR_MEMORY,
      "Frames of %" G_GSIZE_FORMAT " bytes could not be allocated in %s memory",
      size, cuda ? "CUDA" : "system");
}

static GstMemory *
alloc_aligned (GstObject *allocator, gsize size)
{
  return gst_allocator_alloc (GST_ALLOCATOR_CAST (allocator), size,
      &(GstAllocationParams){ .align = ALIGN_MASK });
}

static GstBufferPool *
new_pool (CtsGpu *gpu, const Request *request)
{
  if (request->cuda)
    return (request->is_tensor ? cts_gpu_new_tensor_pool : cts_gpu_new_pool) (
        gpu);
  g_autoptr (GstAllocator) allocator = new_system_allocator (gpu);
  return request->is_tensor
      ? cts_tensor_pool_new (alloc_aligned, GST_OBJECT_CAST (allocator))
      : cts_video_pool_new (allocator);
}

static GstBufferPool *
make_pool (CtsGpu *gpu, Request *request, GError **error)
{
  GstBufferPool *pool = new_pool (gpu, request);
  if (pool && configure (gpu, pool, request))
    return pool;

  gst_clear_object (&pool);
  cts_allocation_set_error (error, request->size, request->cuda);
  return NULL;
}

gboolean
cts_allocation_propose (CtsGpu *gpu, GstQuery *query, GError **error)
{
  g_auto (Request) request = { 0 };
  g_autoptr (GstBufferPool) pool = NULL;
  gboolean need_pool;

  if (!request_init (&request, query, error))
    return FALSE;
  gst_query_parse_allocation (query, NULL, &need_pool);
  if (need_pool) {
    pool = make_pool (gpu, &request, error);
    if (!pool)
      return FALSE;
  }
  gst_query_add_allocation_pool (query, pool, request.size, 0, 0);
  return TRUE;
}

void
cts_allocation_offer_metas (GstQuery *query)
{
  const GType apis[] = { GST_VIDEO_META_API_TYPE,
    GST_VIDEO_CROP_META_API_TYPE };
  for (guint i = 0; i < G_N_ELEMENTS (apis); i++)
    if (!gst_query_find_allocation_meta (query, apis[i], NULL))
      gst_query_add_allocation_meta (query, apis[i], NULL);
}

gboolean
cts_allocation_takes_video_meta (GstQuery *query)
{
  return gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
}

/* Adds downstream's wishes to @request, and returns its pool, if any. */
static GstBufferPool *
read_answer (Request *request, GstQuery *query)
{
  GstBufferPool *pool = NULL;
  request->video_meta = cts_allocation_takes_video_meta (query);

  if (gst_query_get_n_allocation_params (query) > 0) {
    gst_query_parse_nth_allocation_param (
        query, 0, &request->allocator, &request->params);
    request->params.align |= ALIGN_MASK;
  }
  if (gst_query_get_n_allocation_pools (query) > 0) {
    guint size;
    gst_query_parse_nth_allocation_pool (
        query, 0, &pool, &size, &request->min_buffers, &request->max_buffers);
    request->size =
        request->is_tensor ? request->size : MAX (request->size, size);
  }
  return pool;
}

/* Downstream may offer again the pool that @base is using. To take a new
 * configuration, that pool must stop and have all its buffers back. */
static gboolean
configure_offered (
    CtsGpu *gpu, GstBaseTransform *base, GstBufferPool *pool, Request *request)
{
  g_autoptr (GstBufferPool) in_use = gst_base_transform_get_buffer_pool (base);
  if (configure (gpu, pool, request))
    return TRUE;
  if (pool != in_use)
    return FALSE;

  g_autoptr (GstQuery) drain = gst_query_new_drain ();
  gst_buffer_pool_set_active (pool, FALSE);
  gst_pad_peer_query (base->srcpad, drain);
  return configure (gpu, pool, request);
}

gboolean
cts_allocation_decide (CtsGpu *gpu, GstBaseTransform *base, GstQuery *query,
    gboolean *is_own, GError **error)
{
  g_auto (Request) request = { 0 };
  if (!request_init (&request, query, error))
    return FALSE;

  g_autoptr (GstBufferPool) pool = read_answer (&request, query);
  if (pool &&
      (request.is_tensor || (request.cuda && !cts_gpu_owns_pool (gpu, pool))))
    gst_clear_object (&pool);
  *is_own = !pool || !configure_offered (gpu, base, pool, &request);
  if (*is_own) {
    gst_clear_object (&pool);
    /* Such an allocator works only through its own pool. */
    if (request.allocator &&
        GST_OBJECT_FLAG_IS_SET (
            request.allocator, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC))
      gst_clear_object (&request.allocator);
    pool = make_pool (gpu, &request, error);
    if (!pool)
      return FALSE;
  }

  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_set_nth_allocation_pool (
        query, 0, pool, request.size, request.min_buffers, request.max_buffers);
  else
    gst_query_add_allocation_pool (
        query, pool, request.size, request.min_buffers, request.max_buffers);
  return TRUE;
}
