/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shared memory and the texture cache divide one store. Left to itself, the
 * driver gives shared memory enough for more blocks than a kernel's registers
 * allow, and can leave the cache a ninth of its size. That suits most kernels
 * all the same: a change of the split keeps two of them from overlapping. */
#include "device/shared-memory.h"

#include "device/check.h"

/* Of a multiprocessor. */
#define REGISTERS 65536

static gboolean
settle (const CtsCacheUser *user, const CtsCapabilities *gpu, GError **error)
{
  struct cudaFuncAttributes attributes = { 0 };

  if (user->needs_shared_memory)
    return CTS_CUDA (error, cudaFuncSetAttribute, user->kernel,
        cudaFuncAttributeMaxDynamicSharedMemorySize, gpu->shared_bytes);
  if (!CTS_CUDA (error, cudaFuncGetAttributes, &attributes, user->kernel))
    return FALSE;

  const int blocks = REGISTERS / (MAX (attributes.numRegs, 32) * user->threads);
  const int bytes =
      blocks * ((int) attributes.sharedSizeBytes + CTS_RESERVED_SHARED_BYTES);
  return CTS_CUDA (error, cudaFuncSetAttribute, user->kernel,
      cudaFuncAttributePreferredSharedMemoryCarveout,
      MIN (cts_div_up (100 * bytes, gpu->shared_bytes), 100));
}

gboolean
cts_shared_memory_settle (GHashTable *settled, const CtsPrepared *prepared,
    const CtsCapabilities *gpu, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (prepared->cache_users); i++) {
    const CtsCacheUser *user = &prepared->cache_users[i];

    if (!user->kernel || g_hash_table_contains (settled, user->kernel))
      continue;
    if (!settle (user, gpu, error))
      return FALSE;
    g_hash_table_add (settled, (gpointer) user->kernel);
  }
  return TRUE;
}
