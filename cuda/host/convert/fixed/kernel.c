/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/convert/fixed/kernel.h"

#include "host/convert/fixed/walk.h"

/* A tile reads rows above and below it, so there are only enough to keep the
 * threads even. */
#define TILES_PER_THREAD 3
#define MIN_ROWS 32
/* The second field of a tile finds in the cache what the first brought. */
#define MAX_INTERLACED_ROWS 128

static void
share_rows (CtsCpuKernel *kernel, int n_threads)
{
  const int n_fields = ((const CtsFixedKernel *) kernel)->program.n_fields;
  const int n_tiles = n_threads > 1 ? TILES_PER_THREAD * n_threads : 1;
  const int rows = MAX (cts_div_up (kernel->pass->height, n_tiles), MIN_ROWS);

  /* Each field has whole rows of chroma. */
  kernel->size[1] = MIN (
      4 * cts_div_up (rows, 4), n_fields > 1 ? MAX_INTERLACED_ROWS : G_MAXINT);
}

static bool
find_loops (CtsFixedKernel *self, const CtsRowLoops *loops)
{
  for (int i = 0; i < self->program.n_ops; i++)
    for (int field = 0; field < self->program.n_fields; field++)
      for (int parity = 0; parity < 2; parity++) {
        const CtsRowOp *op = &self->program.ops[i];
        if (!(self->loops[i][field][parity] =
                    loops->find (op, &op->filter.taps[field][parity])))
          return false;
      }
  return true;
}

static void
kernel_free (CtsCpuKernel *self)
{
  g_free (self);
}

bool
cts_cpu_kernel_try_fixed (const CtsDsp *dsp, const CtsPlan *plan,
    const CtsStep *first, int n, CtsCpuKernel **kernel)
{
  CtsFixedJob job;
  if (!cts_fixed_job_init (&job, plan, first, n))
    return false;

  CtsFixedKernel *self = g_try_new (CtsFixedKernel, 1);
  *kernel = NULL;
  if (!self)
    return true;
  if (!cts_row_program_build (&self->program, &job, dsp->rows->chunk_bytes) ||
      !find_loops (self, dsp->rows)) {
    g_free (self);
    return false;
  }

  const int width = job.out->width;
  const int share = cts_div_up (width, cts_div_up (width, CTS_WALK_MAX_WIDTH));
  self->pixels =
      (CtsPass){ .width = width, .height = cts_layout_rows (job.out, 0) };
  self->parent = (CtsCpuKernel){
    .fill = cts_walk_tile,
    .share = share_rows,
    .free = kernel_free,
    .dsp = dsp,
    .step = first,
    .pass = &self->pixels,
    .size = { cts_div_up (share, CTS_WALK_STEP) * CTS_WALK_STEP },
    .scratch_floats = sizeof (CtsWalkScratch) / sizeof (float),
  };
  *kernel = &self->parent;
  return true;
}
