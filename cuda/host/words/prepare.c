/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/words/words.h"

#define TILE_ROWS 64

typedef struct {
  CtsCpuKernel parent;
  CtsPass bands;
} Kernel;

static void
kernel_free (CtsCpuKernel *self)
{
  g_free (self);
}

CtsCpuKernel *
cts_cpu_kernel_new_words (
    const CtsDsp *dsp, const CtsStep *step, const CtsPass *pass)
{
  Kernel *self = g_new (Kernel, 1);

  self->bands = (CtsPass){ .width = 1, .height = step->out.height };
  self->parent = (CtsCpuKernel){
    .fill = step->kind == CTS_STEP_REPACK ? dsp->repack : dsp->deinterlace,
    .free = kernel_free,
    .dsp = dsp,
    .step = step,
    .pass = &self->bands,
    .size = { 1, TILE_ROWS },
  };
  return &self->parent;
}
