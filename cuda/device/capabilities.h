/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the current context's GPU can do. */
#pragma once

#include <cuda_runtime_api.h>

#include "cts.h"

G_BEGIN_DECLS

typedef struct {
  int base_alignment, pitch_alignment; /* of a pitched texture, in bytes */
  int max_pitch_bytes;
  int multiprocessors;
  gboolean overlaps; /* a kernel may start while the one before it ends */

  /* What CUDA leaves open, as cts_card_probe() found it. */
  gboolean can_gather; /* tex2Dgather reads pitched memory */
  gboolean mma_takes_subnormals;
  /* The bits below a float's last that the tensor cores keep while they sum: 2
   * on Hopper, and 1 on Ampere and Ada. */
  int mma_guard_bits;
} CtsCard;

/* Fails with the reason if the driver or the GPU cannot run this build. */
gboolean cts_card_query (CtsCard *gpu, GError **error);

/* Runs a small kernel to fill in the rest of @gpu, and waits for @stream. */
gboolean cts_card_probe (CtsCard *gpu, cudaStream_t stream, GError **error);

G_END_DECLS
