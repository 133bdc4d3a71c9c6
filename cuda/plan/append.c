/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/append.h"

#include "plan/build-step.h"
#include "plan/color/space.h"

int
cts_plan_add_slot (CtsPlan *plan, const CtsLayout *layout)
{
  plan->slots[plan->n_slots] = *layout;
  return plan->n_slots++;
}

int
cts_plan_last_slot (const CtsPlan *plan)
{
  return plan->n_steps ? plan->steps[plan->n_steps - 1].output : CTS_SLOT_INPUT;
}

CtsStep *
cts_plan_add_step (CtsPlan *plan, const CtsStepRequest *request,
    gboolean is_last, GError **error)
{
  CtsStep *step = &plan->steps[plan->n_steps];

  if (!cts_step_build (step, request, error))
    return NULL;
  step->input = cts_plan_last_slot (plan);
  step->output =
      is_last ? CTS_SLOT_OUTPUT : cts_plan_add_slot (plan, &step->out);
  plan->n_steps++;
  return step;
}

void
cts_request_hold_still (CtsStepRequest *request, const double lo[2],
    const double hi[2], CtsAddress address)
{
  CtsGeometry geometry = { .address = { address, address },
    .to_input = CTS_MATRIX_IDENTITY };
  for (int a = 0; a < 2; a++) {
    geometry.picture_lo[a] = floor (lo[a] + CTS_TIE);
    geometry.picture_hi[a] = ceil (hi[a] - CTS_TIE);
  }
  request->geometry = geometry;
  request->settings.texture_memory = CTS_TEXTURE_AUTO;
}

gboolean
cts_request_needs_recoloring (const CtsStepRequest *request)
{
  return request->settings.lut ||
      cts_spaces_differ (
          &request->in.space, &request->out.space, &request->settings);
}
