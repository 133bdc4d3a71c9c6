/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a row program down one tile. */
#pragma once

#include "host/convert/fixed/bind.h"

void cts_walk_tile (const CtsCpuKernel *kernel, const CtsTile *tile);
