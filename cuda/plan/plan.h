/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A plan is a flat list of steps over frame slots. */
#pragma once

#include "plan/step.h"

G_BEGIN_DECLS

/* Up to three steps come before the four of most jobs, and two after. */
#define CTS_MAX_STEPS 9

enum {
  CTS_SLOT_INPUT,
  CTS_SLOT_OUTPUT,
  CTS_SLOT_SCRATCH, /* the first of the frames that the back end provides */
  CTS_MAX_SLOTS = CTS_SLOT_SCRATCH + CTS_MAX_STEPS - 1,
};

struct CtsPlan {
  CtsSettings settings; /* holds the tables that the steps point to */
  CtsChoices choices;
  CtsLayout slots[CTS_MAX_SLOTS]; /* those not in use have no format */
  CtsTensor tensor; /* all zero unless the output is an item of one */
  int n_steps, n_slots;
  int n_shared; /* the first steps, which are the same for every region */
  const CtsStep *mapping; /* the step that applies the map */
  CtsStep steps[CTS_MAX_STEPS];
};

/* The same job with a step that makes a whole batch. */
CtsPlan *cts_plan_new_batched (const CtsPlan *plan, GError **error);

G_END_DECLS
