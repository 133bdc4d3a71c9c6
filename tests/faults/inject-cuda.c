/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every call that the element makes to CUDA. */
#include "inject.h"

#include "gpu/gst-cuda.h"
#include "memory/system-allocator.h"

#include <cuda_runtime_api.h>

#define WRAP(type, name, parameters) \
  type __real_##name parameters; \
  type __wrap_##name parameters; \
  type __wrap_##name parameters

#define CALL(name, parameters, arguments) \
  WRAP (cudaError_t, name, parameters) \
  { \
    return inject_runtime_fails (#name) ? cudaErrorLaunchFailure \
                                        : __real_##name arguments; \
  }

#define TAKE(kind, name, parameters, arguments) \
  WRAP (cudaError_t, name, parameters) \
  { \
    const cudaError_t status = inject_runtime_fails (#name) \
        ? cudaErrorMemoryAllocation \
        : __real_##name arguments; \
    if (status == cudaSuccess) \
      ledger_take (kind, (guint64) *made); \
    return status; \
  }

/* These do their work and then report a failure, as for an earlier kernel's. */
#define GIVE_BACK(kind, name, type) \
  WRAP (cudaError_t, name, (type held)) \
  { \
    ledger_give_back (kind, (guint64) held); \
    const cudaError_t status = __real_##name (held); \
    return inject_runtime_fails (#name) ? cudaErrorLaunchFailure : status; \
  }

CALL (cudaDriverGetVersion, (int *version), (version))
CALL (cudaGetDevice, (int *device), (device))
CALL (cudaDeviceGetAttribute,
    (int *value, enum cudaDeviceAttr attribute, int device),
    (value, attribute, device))
CALL (cudaFuncGetAttributes,
    (struct cudaFuncAttributes * attributes, const void *kernel),
    (attributes, kernel))
CALL (cudaFuncSetAttribute,
    (const void *kernel, enum cudaFuncAttribute attribute, int value),
    (kernel, attribute, value))
CALL (cudaPointerGetAttributes,
    (struct cudaPointerAttributes * attributes, const void *data),
    (attributes, data))
CALL (cudaGetMipmappedArrayLevel,
    (cudaArray_t * array, cudaMipmappedArray_const_t mipmap, unsigned level),
    (array, mipmap, level))
CALL (cudaMemcpyAsync,
    (void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
        cudaStream_t stream),
    (to, from, size, kind, stream))
CALL (cudaMemsetAsync, (void *to, int value, size_t size, cudaStream_t stream),
    (to, value, size, stream))
CALL (cudaMemcpy2DAsync,
    (void *to, size_t to_pitch, const void *from, size_t pitch, size_t width,
        size_t height, enum cudaMemcpyKind kind, cudaStream_t stream),
    (to, to_pitch, from, pitch, width, height, kind, stream))
CALL (cudaMemcpy2DToArrayAsync,
    (cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
        size_t width, size_t height, enum cudaMemcpyKind kind,
        cudaStream_t stream),
    (to, x, y, from, pitch, width, height, kind, stream))
CALL (cudaMemcpy3DAsync,
    (const struct cudaMemcpy3DParms *copy, cudaStream_t stream), (copy, stream))
CALL (
    cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), (event, stream))
CALL (cudaStreamWaitEvent,
    (cudaStream_t stream, cudaEvent_t event, unsigned flags),
    (stream, event, flags))
CALL (cudaLaunchKernel,
    (const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
        cudaStream_t stream),
    (kernel, grid, block, arguments, shared, stream))
CALL (cudaLaunchKernelExC,
    (const cudaLaunchConfig_t *config, const void *kernel, void **arguments),
    (config, kernel, arguments))
TAKE ("memory", cudaMalloc, (void **made, size_t size), (made, size))
TAKE ("memory", cudaMallocPitch,
    (void **made, size_t *pitch, size_t width, size_t height),
    (made, pitch, width, height))
TAKE ("pinned", cudaHostAlloc, (void **made, size_t size, unsigned flags),
    (made, size, flags))
TAKE ("array", cudaMallocArray,
    (cudaArray_t * made, const struct cudaChannelFormatDesc *format,
        size_t width, size_t height, unsigned flags),
    (made, format, width, height, flags))
TAKE ("array", cudaMalloc3DArray,
    (cudaArray_t * made, const struct cudaChannelFormatDesc *format,
        struct cudaExtent extent, unsigned flags),
    (made, format, extent, flags))
TAKE ("mipmap", cudaMallocMipmappedArray,
    (cudaMipmappedArray_t * made, const struct cudaChannelFormatDesc *format,
        struct cudaExtent extent, unsigned levels, unsigned flags),
    (made, format, extent, levels, flags))
TAKE ("texture", cudaCreateTextureObject,
    (cudaTextureObject_t * made, const struct cudaResourceDesc *resource,
        const struct cudaTextureDesc *sampler,
        const struct cudaResourceViewDesc *view),
    (made, resource, sampler, view))
TAKE ("surface", cudaCreateSurfaceObject,
    (cudaSurfaceObject_t * made, const struct cudaResourceDesc *resource),
    (made, resource))
TAKE ("stream", cudaStreamCreate, (cudaStream_t * made), (made))
TAKE ("event", cudaEventCreateWithFlags, (cudaEvent_t * made, unsigned flags),
    (made, flags))
GIVE_BACK ("memory", cudaFree, void *)
GIVE_BACK ("pinned", cudaFreeHost, void *)
GIVE_BACK ("array", cudaFreeArray, cudaArray_t)
GIVE_BACK ("mipmap", cudaFreeMipmappedArray, cudaMipmappedArray_t)
GIVE_BACK ("texture", cudaDestroyTextureObject, cudaTextureObject_t)
GIVE_BACK ("surface", cudaDestroySurfaceObject, cudaSurfaceObject_t)
GIVE_BACK ("stream", cudaStreamDestroy, cudaStream_t)
GIVE_BACK ("event", cudaEventDestroy, cudaEvent_t)

WRAP (cudaError_t, cudaStreamSynchronize, (cudaStream_t stream))
{
  const cudaError_t status = __real_cudaStreamSynchronize (stream);
  return inject_runtime_fails ("cudaStreamSynchronize") ? cudaErrorLaunchFailure
                                                        : status;
}

/* Those that go through GStreamer. */

WRAP (CUresult, CuInit, (unsigned flags))
{
  return inject_fails ("cuInit") ? CUDA_ERROR_NO_DEVICE : __real_CuInit (flags);
}

WRAP (CUresult, CuDeviceGetCount, (int *count))
{
  return inject_fails ("cuDeviceGetCount") ? CUDA_ERROR_UNKNOWN
                                           : __real_CuDeviceGetCount (count);
}

/* A context that cannot be pushed for clearing up has taken everything with it,
 * and a pretended failure would not. */
WRAP (gboolean, gst_cuda_context_push, (GstCudaContext * context))
{
  return (inject_is_stopping () || !inject_fails ("cuCtxPushCurrent")) &&
      __real_gst_cuda_context_push (context);
}

/* For that reason pinned memory is freed with no faults, whenever it goes. */
static GDestroyNotify release_pinned;

static void
release_in_peace (gpointer owner)
{
  Injection *paused = inject_use (NULL);

  release_pinned (owner);
  inject_use (paused);
}

WRAP (GstMemory *, cts_host_memory_wrap,
    (guint8 * block, gsize size, const GstAllocationParams *params,
        gpointer owner, GDestroyNotify release))
{
  release_pinned = release;
  return __real_cts_host_memory_wrap (
      block, size, params, owner, release_in_peace);
}
