/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/convert/convert.h"
#include "host/convert/curve-table.h"

typedef union {
  CtsCpuKernel parent;
  CtsConverter converter;
  CtsMover mover;
} Either;

static void
convert_free (CtsCpuKernel *self)
{
  g_free (self);
}

CtsCpuKernel *
cts_cpu_kernel_new_convert (
    const CtsDsp *dsp, const CtsStep *step, const CtsPass *pass)
{
  Either *self = g_try_new0 (Either, 1);
  if (!self)
    return NULL;

  const bool moves = cts_mover_init (&self->mover, step);
  if (!moves)
    cts_curve_table_init (&self->converter.table, step);
  self->parent = (CtsCpuKernel){
    .fill = moves ? dsp->move : dsp->convert,
    .free = convert_free,
    .dsp = dsp,
    .step = step,
    .pass = pass,
    .size = { moves ? CTS_MOVE_WIDTH : CTS_CONVERT_WIDTH,
        (moves ? CTS_MOVE_HEIGHT : CTS_CONVERT_HEIGHT) *
            step->convert.n_fields },
    .scratch_floats =
        (moves ? sizeof (CtsMoveLines) : sizeof (CtsConvertLines)) /
        sizeof (float),
  };
  return &self->parent;
}
