/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/plan.h"

CtsPlan *
cts_plan_ref (CtsPlan *plan)
{
  return g_atomic_rc_box_acquire (plan);
}

static void
clear_plan (gpointer plan)
{
  cts_settings_release (&((CtsPlan *) plan)->settings);
}

void
cts_plan_unref (CtsPlan *plan)
{
  g_atomic_rc_box_release_full (plan, clear_plan);
}

const CtsChoices *
cts_plan_get_choices (const CtsPlan *plan)
{
  return &plan->choices;
}
