/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CUDA's runtime, in place of the static library. A call that is missing here
 * brings that in, and the link fails with symbols defined twice. */
#include "simulator.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

/* With no context, the real runtime would quietly make one. */
static cudaError_t
finish (const char *name)
{
  if (!simulator_has_context ())
    g_critical ("%s was called with no context current", name);
  return cudaSuccess;
}

#define DONE finish (__func__)

cudaError_t
cudaDriverGetVersion (int *version)
{
  *version = simulator.driver_version;
  return cudaSuccess;
}

cudaError_t
cudaGetDeviceCount (int *count)
{
  *count = 1;
  return cudaSuccess;
}

cudaError_t
cudaGetDevice (int *device)
{
  *device = 0;
  return DONE;
}

cudaError_t
cudaDeviceGetAttribute (int *value, enum cudaDeviceAttr attribute, int device)
{
  switch (attribute) {
    case cudaDevAttrTextureAlignment:
      *value = SIMULATED_ALIGNMENT;
      break;
    case cudaDevAttrTexturePitchAlignment:
      *value = 32;
      break;
    case cudaDevAttrMaxTexture2DLinearPitch:
      *value = 1 << 20;
      break;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      *value = 227 << 10;
      break;
    case cudaDevAttrMultiProcessorCount:
      *value = 132;
      break;
    default:
      *value = attribute == cudaDevAttrComputeCapabilityMajor ? 9 : 0;
  }
  return DONE;
}

cudaError_t
cudaFuncGetAttributes (
    struct cudaFuncAttributes *attributes, const void *kernel)
{
  attributes->ptxVersion = 90;
  return simulator.lacks_kernels ? cudaErrorNoKernelImageForDevice : DONE;
}

cudaError_t
cudaFuncSetAttribute (
    const void *kernel, enum cudaFuncAttribute attribute, int value)
{
  return DONE;
}

cudaError_t
cudaPointerGetAttributes (
    struct cudaPointerAttributes *attributes, const void *data)
{
  attributes->type = cudaMemoryTypeUnregistered;
  return DONE;
}

const char *
cudaGetErrorName (cudaError_t error)
{
  return "cudaErrorSimulated";
}

const char *
cudaGetErrorString (cudaError_t error)
{
  return error == cudaErrorMemoryAllocation ? "out of memory"
                                            : "a simulated fault";
}

cudaError_t
cudaGetLastError (void)
{
  return cudaSuccess;
}

cudaError_t
cudaMalloc (void **made, size_t size)
{
  *made = simulator_allocate (size);
  return DONE;
}

cudaError_t
cudaMallocPitch (void **made, size_t *pitch, size_t width, size_t height)
{
  *made = simulator_allocate_rows (width, height, pitch);
  return DONE;
}

cudaError_t
cudaHostAlloc (void **made, size_t size, unsigned flags)
{
  *made = simulator_allocate (size);
  return DONE;
}

cudaError_t
cudaMemcpyAsync (void *to, const void *from, size_t size,
    enum cudaMemcpyKind kind, cudaStream_t stream)
{
  memcpy (to, from, size);
  simulator.table_bytes_copied += size;
  return DONE;
}

cudaError_t
cudaMemsetAsync (void *to, int value, size_t size, cudaStream_t stream)
{
  memset (to, value, size);
  return DONE;
}

cudaError_t
cudaMemcpy2DAsync (void *to, size_t to_pitch, const void *from, size_t pitch,
    size_t width, size_t height, enum cudaMemcpyKind kind, cudaStream_t stream)
{
  simulator_copy_rows (to, to_pitch, from, pitch, width, height);
  return DONE;
}

cudaError_t
cudaStreamSynchronize (cudaStream_t stream)
{
  /* Lets a sanitizer see a stream that is gone. */
  if (stream)
    *(volatile char *) stream = 0;
  return DONE;
}

/* Handles of things that nothing here looks into. */
#define MAKES(name, type, ...) \
  cudaError_t name (type *made, ##__VA_ARGS__) \
  { \
    *made = (type) malloc (1); \
    return DONE; \
  }
#define FREES(name, type) \
  cudaError_t name (type held) \
  { \
    free ((void *) held); \
    return DONE; \
  }
#define IGNORES(name, ...) \
  cudaError_t name (__VA_ARGS__) \
  { \
    return DONE; \
  }

MAKES (cudaMallocArray, cudaArray_t, const struct cudaChannelFormatDesc *format,
    size_t width, size_t height, unsigned flags)
MAKES (cudaMalloc3DArray, cudaArray_t,
    const struct cudaChannelFormatDesc *format, struct cudaExtent extent,
    unsigned flags)
MAKES (cudaMallocMipmappedArray, cudaMipmappedArray_t,
    const struct cudaChannelFormatDesc *format, struct cudaExtent extent,
    unsigned levels, unsigned flags)
MAKES (cudaCreateTextureObject, cudaTextureObject_t,
    const struct cudaResourceDesc *resource,
    const struct cudaTextureDesc *sampler,
    const struct cudaResourceViewDesc *view)
MAKES (cudaCreateSurfaceObject, cudaSurfaceObject_t,
    const struct cudaResourceDesc *resource)
MAKES (cudaStreamCreate, cudaStream_t)
MAKES (cudaStreamCreateWithFlags, cudaStream_t, unsigned flags)
MAKES (cudaEventCreateWithFlags, cudaEvent_t, unsigned flags)
FREES (cudaFree, void *)
FREES (cudaFreeHost, void *)
FREES (cudaFreeArray, cudaArray_t)
FREES (cudaFreeMipmappedArray, cudaMipmappedArray_t)
FREES (cudaDestroyTextureObject, cudaTextureObject_t)
FREES (cudaDestroySurfaceObject, cudaSurfaceObject_t)
FREES (cudaStreamDestroy, cudaStream_t)
FREES (cudaEventDestroy, cudaEvent_t)
IGNORES (cudaGetMipmappedArrayLevel, cudaArray_t *array,
    cudaMipmappedArray_const_t mipmap, unsigned level)
IGNORES (cudaMemcpy2DToArrayAsync, cudaArray_t to, size_t x, size_t y,
    const void *from, size_t pitch, size_t width, size_t height,
    enum cudaMemcpyKind kind, cudaStream_t stream)
IGNORES (cudaMemcpy3DAsync, const struct cudaMemcpy3DParms *copy,
    cudaStream_t stream)
IGNORES (cudaLaunchKernel, const void *kernel, dim3 grid, dim3 block,
    void **arguments, size_t shared, cudaStream_t stream)
IGNORES (cudaLaunchKernelExC, const cudaLaunchConfig_t *config,
    const void *kernel, void **arguments)
IGNORES (cudaMemcpy, void *to, const void *from, size_t size,
    enum cudaMemcpyKind kind)
IGNORES (cudaEventRecord, cudaEvent_t event, cudaStream_t stream)
IGNORES (
    cudaStreamWaitEvent, cudaStream_t stream, cudaEvent_t event, unsigned flags)
IGNORES (cudaMemGetInfo, size_t *free_bytes, size_t *total_bytes)

/* What nvcc's own code calls. */
#define HOOK(name) \
  void *name (void); \
  void *name (void) \
  { \
    return NULL; \
  }

HOOK (__cudaGetKernel)
HOOK (__cudaInitModule)
HOOK (__cudaLaunchKernel)
HOOK (__cudaPopCallConfiguration)
HOOK (__cudaPushCallConfiguration)
HOOK (__cudaRegisterFatBinary)
HOOK (__cudaRegisterFatBinaryEnd)
HOOK (__cudaRegisterFunction)
HOOK (__cudaRegisterVar)
HOOK (__cudaUnregisterFatBinary)

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
