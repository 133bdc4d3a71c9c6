/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "device/capabilities.h"

#include "device/memory/buffers.h"
#include "device/memory/textures.h"

static gboolean
check_driver (GError **error)
{
  int version = 0;
  if (cudaDriverGetVersion (&version) != cudaSuccess || version == 0) {
    g_set_error_literal (
        error, CTS_ERROR, CTS_ERROR_NO_DEVICE, "No NVIDIA driver is installed");
    return FALSE;
  }
  if (version / 1000 < CUDART_VERSION / 1000) {
    g_set_error (error, CTS_ERROR, CTS_ERROR_NO_DEVICE,
        "The NVIDIA driver is too old: it supports CUDA %d.%d, and this build "
        "needs CUDA %d",
        version / 1000, version % 1000 / 10, CUDART_VERSION / 1000);
    return FALSE;
  }
  return TRUE;
}

gboolean
cts_capabilities_query (CtsCapabilities *gpu, GError **error)
{
  int device = 0, major = 0, minor = 0, built_for = 0;
  const struct {
    int *value;
    enum cudaDeviceAttr attribute;
  } wanted[] = {
    { &gpu->base_alignment, cudaDevAttrTextureAlignment },
    { &gpu->pitch_alignment, cudaDevAttrTexturePitchAlignment },
    { &gpu->max_pitch_bytes, cudaDevAttrMaxTexture2DLinearPitch },
    { &gpu->multiprocessors, cudaDevAttrMultiProcessorCount },
    { &gpu->shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin },
    { &major, cudaDevAttrComputeCapabilityMajor },
    { &minor, cudaDevAttrComputeCapabilityMinor },
  };

  if (!check_driver (error) || !CTS_CUDA (error, cudaGetDevice, &device))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (wanted); i++)
    if (!CTS_CUDA (error, cudaDeviceGetAttribute, wanted[i].value,
            wanted[i].attribute, device))
      return FALSE;

  if (!cts_cuda_check (
          cts_kernels_load (&built_for), "cudaFuncGetAttributes", error)) {
    g_prefix_error (error,
        "This build's kernels do not run on a GPU of compute capability "
        "%d.%d: ",
        major, minor);
    return FALSE;
  }
  /* Code built for an older GPU lacks the wait that makes overlap safe. */
  gpu->overlaps = built_for >= 90;
  return TRUE;
}

static void
read_probe (CtsCapabilities *gpu, const CtsProbe *probe)
{
  gpu->can_gather = TRUE;
  for (guint32 i = 0; i < 4; i++)
    gpu->can_gather &= (guint8) probe->gathered[i] == i + 1;
  gpu->mma_takes_subnormals = probe->subnormal_products[0] == 0x1p-10f &&
      probe->subnormal_products[1] == 0x1p-36f;
  gpu->mma_guard_bits = 0;
  while (gpu->mma_guard_bits < CTS_PROBED_GUARD_BITS &&
      probe->sums[gpu->mma_guard_bits] == 1 + 0x1p-23f)
    gpu->mma_guard_bits++;
}

gboolean
cts_capabilities_probe (
    CtsCapabilities *gpu, cudaStream_t stream, GError **error)
{
  /* Two rows to read, and room for the answer in a third. */
  union {
    guint8 bytes[sizeof (CtsProbe)];
    CtsProbe probe;
  } rows[3] = { { { 1, 2 } }, { { 3, 4 } } };
  const CtsFrame host = { .data = { rows[0].bytes },
    .stride_bytes = { sizeof rows[0] } };
  const CtsLayout layout = {
    .format = cts_format_find ("GRAY8"), .width = sizeof rows[0], .height = 3
  };
  CtsFrame staging = { 0 };
  cudaTextureObject_t texture = 0;

  gboolean ok = cts_frame_alloc (&staging, &layout, error) &&
      cts_frame_copy (&staging, &host, &layout, stream, error) &&
      cts_texture_create (
          &texture, &staging, NULL, &layout, 0, CTS_TEXELS_WORDS, error) &&
      cts_cuda_check (
          cts_probe_launch (texture,
              (CtsProbe *) (staging.data[0] + 2 * staging.stride_bytes[0]),
              stream),
          "cudaLaunchKernel", error) &&
      cts_frame_copy (&host, &staging, &layout, stream, error);
  ok = CTS_CUDA (ok ? error : NULL, cudaStreamSynchronize, stream) && ok;
  read_probe (gpu, &rows[2].probe);

  if (texture)
    CTS_CUDA (NULL, cudaDestroyTextureObject, texture);
  cts_frame_free (&staging);
  return ok;
}
