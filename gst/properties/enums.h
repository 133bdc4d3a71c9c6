/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The names and numbers of the enum properties' values. */
#pragma once

#include <glib-object.h>

typedef enum {
  CTS_BACKEND_AUTO,
  CTS_BACKEND_CUDA,
  CTS_BACKEND_CPU,
} CtsBackendChoice;

typedef struct {
  const char *type_name;
  const GEnumValue *values;
} CtsEnum;

extern const CtsEnum cts_filters, cts_addresses, cts_addresses_y,
    cts_read_modes, cts_texture_memories, cts_fits, cts_lens_models,
    cts_input_projections, cts_output_projections, cts_gamma_modes,
    cts_primaries_modes, cts_tone_mappings, cts_lut_interpolations,
    cts_deinterlace_methods, cts_tensor_channels, cts_backends;

/* Registers it on the first call. */
GType cts_enum_get_type (const CtsEnum *choices);
const char *cts_enum_nick (const CtsEnum *choices, int value);
