/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libcuda.so.1, as far as GStreamer's contexts, streams and pools use it. */
#include "simulator.h"

#include <cuda.h>
#include <stdlib.h>
#include <string.h>

Simulator simulator = { .driver_version = CUDA_VERSION, .mma_guard_bits = 2 };

static _Thread_local int contexts_pushed;

gboolean
simulator_has_context (void)
{
  return contexts_pushed > 0;
}

void *
simulator_allocate (gsize size)
{
  void *data = NULL;
  return posix_memalign (&data, SIMULATED_ALIGNMENT, size) == 0 ? data : NULL;
}

void *
simulator_allocate_rows (gsize width, gsize height, gsize *pitch)
{
  *pitch = width + -width % SIMULATED_ALIGNMENT;
  return simulator_allocate (*pitch * height);
}

void
simulator_copy_rows (void *to, gsize to_pitch, const void *from,
    gsize from_pitch, gsize width, gsize height)
{
  for (gsize y = 0; y < height; y++)
    memcpy ((char *) to + y * to_pitch, (const char *) from + y * from_pitch,
        width);
}

/* Takes @made, and gives it out unless the call is to fail. */
static CUresult
hand_out (const char *name, void *made, void *handle)
{
  if (simulator.fails && simulator.fails (name)) {
    free (made);
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  g_atomic_int_inc (&simulator.resources);
  memcpy (handle, &made, sizeof made);
  return CUDA_SUCCESS;
}

static CUresult
take_back (void *handle)
{
  g_atomic_int_add (&simulator.resources, -1);
  free (handle);
  return CUDA_SUCCESS;
}

static CUresult
answer (int *to, int value)
{
  *to = value;
  return CUDA_SUCCESS;
}

/* Each has the symbol that GStreamer looks up, and not cuda.h's name. */
#define SYMBOL(name, ...) \
  CUresult simulated_##name (__VA_ARGS__) __asm__(#name); \
  CUresult simulated_##name (__VA_ARGS__)

SYMBOL (cuInit, unsigned flags)
{
  return CUDA_SUCCESS;
}

SYMBOL (cuDriverGetVersion, int *version)
{
  return answer (version, simulator.driver_version);
}

SYMBOL (cuDeviceGetCount, int *count)
{
  return answer (count, 1);
}

SYMBOL (cuDeviceGet, CUdevice *device, int ordinal)
{
  return answer (device, ordinal);
}

SYMBOL (cuDeviceGetAttribute, int *value, CUdevice_attribute attribute)
{
  return answer (value,
      attribute == CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT ? SIMULATED_ALIGNMENT
                                                         : 0);
}

SYMBOL (cuDeviceGetName, char *name, int size)
{
  g_strlcpy (name, "Simulator", size);
  return CUDA_SUCCESS;
}

SYMBOL (cuGetErrorString, CUresult result, const char **text)
{
  *text = "a simulated fault";
  return CUDA_SUCCESS;
}

SYMBOL (cuCtxCreate_v2, CUcontext *context)
{
  const CUresult result = hand_out ("cuCtxCreate", malloc (1), context);
  contexts_pushed += result == CUDA_SUCCESS;
  return result;
}

SYMBOL (cuCtxPushCurrent_v2, CUcontext context)
{
  contexts_pushed++;
  return CUDA_SUCCESS;
}

SYMBOL (cuCtxPopCurrent_v2, CUcontext *context)
{
  g_return_val_if_fail (contexts_pushed > 0, CUDA_ERROR_INVALID_CONTEXT);
  contexts_pushed--;
  return CUDA_SUCCESS;
}

SYMBOL (cuStreamCreate, CUstream *stream)
{
  return hand_out ("cuStreamCreate", malloc (1), stream);
}

SYMBOL (cuStreamSynchronize, CUstream stream)
{
  return CUDA_SUCCESS;
}

SYMBOL (cuMemAllocPitch_v2, CUdeviceptr *data, size_t *pitch, size_t width,
    size_t height)
{
  return hand_out (
      "cuMemAllocPitch", simulator_allocate_rows (width, height, pitch), data);
}

SYMBOL (cuMemAllocHost_v2, void **data, size_t size)
{
  return hand_out ("cuMemAllocHost", malloc (size), data);
}

SYMBOL (cuMemcpy2D_v2, const CUDA_MEMCPY2D *copy)
{
  simulator_copy_rows (copy->dstMemoryType == CU_MEMORYTYPE_HOST
          ? copy->dstHost
          : (void *) copy->dstDevice,
      copy->dstPitch,
      copy->srcMemoryType == CU_MEMORYTYPE_HOST ? copy->srcHost
                                                : (void *) copy->srcDevice,
      copy->srcPitch, copy->WidthInBytes, copy->Height);
  return CUDA_SUCCESS;
}

SYMBOL (cuMemFree_v2, void *data)
{
  return take_back (data);
}

SYMBOL (cuLaunchKernel, void)
{
  return CUDA_ERROR_NOT_SUPPORTED;
}

/* These do just what another does. Those that are not supported are there since
 * GStreamer will not load a driver that lacks one. */
#define EQUATE(name, other) __asm__(".globl " name "\n.set " name ", " other);
#define ALIAS(other, name) EQUATE (#name, #other)
#define UNSUPPORTED(name) EQUATE (#name, "cuLaunchKernel")

ALIAS (cuGetErrorString, cuGetErrorName)
ALIAS (cuMemcpy2D_v2, cuMemcpy2DAsync_v2)
ALIAS (cuMemFree_v2, cuMemFreeHost)
ALIAS (cuMemFree_v2, cuCtxDestroy_v2)
ALIAS (cuMemFree_v2, cuStreamDestroy)
ALIAS (cuMemFree_v2, cuStreamDestroy_v2)

UNSUPPORTED (cuCtxDisablePeerAccess)
UNSUPPORTED (cuCtxEnablePeerAccess)
UNSUPPORTED (cuCtxGetLimit)
UNSUPPORTED (cuCtxSetLimit)
UNSUPPORTED (cuCtxSynchronize)
UNSUPPORTED (cuDeviceCanAccessPeer)
UNSUPPORTED (cuDeviceGetUuid)
UNSUPPORTED (cuEventCreate)
UNSUPPORTED (cuEventDestroy)
UNSUPPORTED (cuEventDestroy_v2)
UNSUPPORTED (cuEventRecord)
UNSUPPORTED (cuEventSynchronize)
UNSUPPORTED (cuGLGetDevices_v2)
UNSUPPORTED (cuGraphicsGLRegisterBuffer)
UNSUPPORTED (cuGraphicsGLRegisterImage)
UNSUPPORTED (cuGraphicsMapResources)
UNSUPPORTED (cuGraphicsResourceGetMappedPointer_v2)
UNSUPPORTED (cuGraphicsResourceSetMapFlags_v2)
UNSUPPORTED (cuGraphicsSubResourceGetMappedArray)
UNSUPPORTED (cuGraphicsUnmapResources)
UNSUPPORTED (cuGraphicsUnregisterResource)
UNSUPPORTED (cuIpcCloseMemHandle)
UNSUPPORTED (cuIpcGetEventHandle)
UNSUPPORTED (cuIpcGetMemHandle)
UNSUPPORTED (cuIpcOpenEventHandle)
UNSUPPORTED (cuIpcOpenMemHandle)
UNSUPPORTED (cuMemAlloc_v2)
UNSUPPORTED (cuMemcpyDtoDAsync_v2)
UNSUPPORTED (cuMemcpyDtoD_v2)
UNSUPPORTED (cuMemcpyDtoHAsync_v2)
UNSUPPORTED (cuMemcpyDtoH_v2)
UNSUPPORTED (cuMemcpyHtoDAsync_v2)
UNSUPPORTED (cuMemcpyHtoD_v2)
UNSUPPORTED (cuMemsetD2D16Async)
UNSUPPORTED (cuMemsetD2D16_v2)
UNSUPPORTED (cuMemsetD2D32Async)
UNSUPPORTED (cuMemsetD2D32_v2)
UNSUPPORTED (cuMemsetD2D8Async)
UNSUPPORTED (cuMemsetD2D8_v2)
UNSUPPORTED (cuModuleGetFunction)
UNSUPPORTED (cuModuleLoadData)
UNSUPPORTED (cuModuleUnload)
UNSUPPORTED (cuTexObjectCreate)
UNSUPPORTED (cuTexObjectDestroy)
