/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/convert/convert.h"
#include "host/convert/curve-table.h"

static void
convert_free (CtsCpuKernel *self)
{
  g_free (self);
}

CtsCpuKernel *
cts_cpu_kernel_new_convert (
    const CtsDsp *dsp, const CtsStep *step, const CtsPass *pass)
{
  CtsConverter *self = g_try_new0 (CtsConverter, 1);
  if (!self)
    return NULL;

  cts_curve_table_init (&self->table, step);
  self->parent = (CtsCpuKernel){
    .fill = dsp->convert,
    .free = convert_free,
    .dsp = dsp,
    .step = step,
    .pass = pass,
    .size = { CTS_CONVERT_WIDTH, CTS_CONVERT_HEIGHT * step->convert.n_fields },
    .scratch_floats = sizeof (CtsConvertLines) / sizeof (float),
  };
  return &self->parent;
}
