/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* After each real launcher, whose launch does nothing, the CPU does the work.
 */
#include "backend.h"
#include "device/kernel-table.h"
#include "faults/inject.h"
#include "host/pack.h"
#include "simulator.h"

#include <string.h>

static void
run_on_cpu (const CtsLaunch *launch)
{
  Injection *paused = inject_use (NULL);
  CtsBackend *cpu = cts_backend_new_cpu (CTS_CPU_BEST);
  CtsPlan alone = { .n_steps = 1, .steps = { *launch->step } };
  cpu->plan = &alone;
  cts_backend_set_threads (cpu, 1);
  g_assert_true (cpu->klass->prepare (cpu, 0, NULL) &&
      cpu->klass->run (cpu, 0, launch->src, launch->dst, NULL));
  cpu->plan = NULL;
  cts_backend_free (cpu);
  inject_use (paused);
}

static void
pack_on_cpu (const CtsLaunch *launch, const CtsFrame *frame,
    const CtsFormat *format, int item)
{
  CtsPackJob job = { launch->writer, frame, format, item };

  for (int task = 0; task * CTS_PACK_ROWS < job.writer->tensor.height; task++)
    cts_pack_rows (&job, task, 0);
}

/* For a step that writes its item itself. */
static void
write_item (const CtsLaunch *launch)
{
  const CtsTensorWriter *writer = launch->writer;
  const gsize offset =
      launch->io->item.channels[0].data - cts_tensor_channel (writer, 0).data;

  pack_on_cpu (launch, launch->dst, launch->step->out.format,
      (int) (offset / writer->tensor.element_bytes / writer->item_stride));
}

__typeof__ (cts_kernel_launch) __real_cts_kernel_launch,
    __wrap_cts_kernel_launch;

cudaError_t
__wrap_cts_kernel_launch (const CtsLaunch *launch)
{
  const cudaError_t status = __real_cts_kernel_launch (launch);

  /* Only a GPU runs a batch, so here its pixels are blank. */
  if (launch->step->is_batch)
    memset (
        launch->writer->data, 0, cts_tensor_bytes (&launch->writer->tensor));
  else if (status == cudaSuccess)
    run_on_cpu (launch);
  if (status == cudaSuccess && launch->io->item.element_bytes)
    write_item (launch);
  return status;
}

__typeof__ (cts_pack_launch) __real_cts_pack_launch, __wrap_cts_pack_launch;

cudaError_t
__wrap_cts_pack_launch (
    const CtsLaunch *launch, const CtsFormat *format, int item)
{
  pack_on_cpu (launch, launch->src, format, item);
  return __real_cts_pack_launch (launch, format, item);
}

__typeof__ (cts_copy_launch) __real_cts_copy_launch, __wrap_cts_copy_launch;

cudaError_t
__wrap_cts_copy_launch (const CtsLaunch *launch, const CtsLayout *layout)
{
  CtsBackend *cpu = cts_backend_new_cpu (CTS_CPU_BEST);

  cpu->klass->copy_frame (cpu, launch->dst, launch->src, layout, NULL);
  cts_backend_free (cpu);
  return __real_cts_copy_launch (launch, layout);
}

__typeof__ (cts_probe_launch) __real_cts_probe_launch, __wrap_cts_probe_launch;

cudaError_t
__wrap_cts_probe_launch (
    cudaTextureObject_t texture, CtsProbe *probe, cudaStream_t stream)
{
  *probe = (CtsProbe){ .gathered = { 1, 2, 3, 4 } };
  if (!simulator.mma_flushes_subnormals) {
    probe->subnormal_products[0] = 0x1p-10f;
    probe->subnormal_products[1] = 0x1p-36f;
  }
  for (int i = 0; i < CTS_PROBED_GUARD_BITS; i++)
    probe->sums[i] = i < simulator.mma_guard_bits ? 1 + 0x1p-23f : 1;
  return __real_cts_probe_launch (texture, probe, stream);
}
