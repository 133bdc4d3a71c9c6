/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "properties/enums.h"

#include <gst/gst.h>

#include "cts.h"

/* clang-format off */
#define DEFINE_ENUM(name, type_name, ...) \
  static const GEnumValue name##_values[] = { __VA_ARGS__, { 0, NULL, NULL } }; \
  const CtsEnum cts_##name = \
    { "GstCudaTexScale" type_name, name##_values }

#define ADDRESS_VALUES \
  { CTS_ADDRESS_AUTO, "Taps clamp, and bars are border-color", "auto" }, \
  { CTS_ADDRESS_WRAP, "Repeat the picture", "wrap" }, \
  { CTS_ADDRESS_CLAMP, "Repeat the edge", "clamp" }, \
  { CTS_ADDRESS_MIRROR, "Reflect the picture", "mirror" }, \
  { CTS_ADDRESS_BORDER, "Use border-color", "border" }

DEFINE_ENUM (filters, "FilterMode",
  { CTS_FILTER_AUTO, "Lanczos, or cubic in warps", "auto" },
  { CTS_FILTER_POINT, "Nearest sample", "point" },
  { CTS_FILTER_LINEAR, "Bilinear", "linear" },
  { CTS_FILTER_CUBIC, "Catmull-Rom", "cubic" },
  { CTS_FILTER_MITCHELL, "Mitchell-Netravali", "mitchell" },
  { CTS_FILTER_LANCZOS, "Lanczos with 3 lobes", "lanczos" },
  { CTS_FILTER_AREA, "Mean over the footprint", "area" });
DEFINE_ENUM (addresses, "AddressMode", ADDRESS_VALUES);
DEFINE_ENUM (addresses_y, "AddressModeY",
  { CTS_ADDRESS_SAME, "As address-mode", "same" },
  ADDRESS_VALUES);
DEFINE_ENUM (read_modes, "ReadMode",
  { CTS_READ_AUTO, "Interpolate in hardware only where it loses little", "auto" },
  { CTS_READ_ELEMENT_TYPE, "Integer texels, weighted at full precision", "element-type" },
  { CTS_READ_NORMALIZED_FLOAT, "The texture unit converts and may interpolate", "normalized-float" });
DEFINE_ENUM (texture_memories, "TextureMemory",
  { CTS_TEXTURE_AUTO, "Pitch, which is the faster", "auto" },
  { CTS_TEXTURE_PITCH, "The frame's own memory", "pitch" },
  { CTS_TEXTURE_ARRAY, "A copy in a CUDA array", "array" },
  { CTS_TEXTURE_MIPMAP, "A mipmapped array, filtered by the hardware", "mipmap" });
DEFINE_ENUM (fits, "Fit",
  { CTS_FIT_CONTAIN, "Show the whole picture, with bars", "contain" },
  { CTS_FIT_COVER, "Fill the frame, and cut off the excess", "cover" },
  { CTS_FIT_STRETCH, "Fill the frame with the whole picture", "stretch" });
DEFINE_ENUM (lens_models, "LensModel",
  { CTS_LENS_NONE, "As the file says", "auto" },
  { CTS_LENS_PINHOLE, "OpenCV's radial and tangential model", "pinhole" },
  { CTS_LENS_FISHEYE, "OpenCV's fisheye model", "fisheye" });
DEFINE_ENUM (input_projections, "InputProjection",
  { CTS_INPUT_FLAT, "An ordinary picture", "flat" },
  { CTS_INPUT_EQUIRECT, "Equirectangular", "equirect" },
  { CTS_INPUT_FISHEYE, "An equidistant fisheye", "fisheye" },
  { CTS_INPUT_DUAL_FISHEYE, "Two fisheyes, side by side", "dual-fisheye" },
  { CTS_INPUT_EQUISOLID, "An equal-area fisheye", "equisolid" },
  { CTS_INPUT_CUBEMAP, "A cube's faces, 3 by 2", "cubemap" },
  { CTS_INPUT_EAC, "YouTube's equi-angular cube map", "eac" });
DEFINE_ENUM (output_projections, "OutputProjection",
  { CTS_OUTPUT_FLAT, "An ordinary picture", "flat" },
  { CTS_OUTPUT_EQUIRECT, "Equirectangular", "equirect" },
  { CTS_OUTPUT_CYLINDRICAL, "A panorama with straight verticals", "cylindrical" },
  { CTS_OUTPUT_STEREOGRAPHIC, "A wide view that keeps small shapes", "stereographic" },
  { CTS_OUTPUT_FISHEYE, "An equidistant fisheye, as for a dome", "fisheye" });
DEFINE_ENUM (gamma_modes, "GammaMode",
  { CTS_CONVERT_AUTO, "Convert to and from PQ, HLG and linear", "auto" },
  { CTS_CONVERT_NEVER, "Only relabel", "none" },
  { CTS_CONVERT_ALWAYS, "Convert between the SDR curves too", "remap" });
DEFINE_ENUM (primaries_modes, "PrimariesMode",
  { CTS_CONVERT_AUTO, "Convert, except among the SD and HD primaries", "auto" },
  { CTS_CONVERT_NEVER, "Only relabel", "none" },
  { CTS_CONVERT_ALWAYS, "Convert whenever they differ", "fast" });
DEFINE_ENUM (tone_mappings, "ToneMapping",
  { CTS_TONE_BT2390, "Roll highlights off as BT.2390 does, and keep hue", "bt2390" },
  { CTS_TONE_CLIP, "Clip each channel", "clip" });
DEFINE_ENUM (lut_interpolations, "LutInterpolation",
  { CTS_LUT_TETRAHEDRAL, "From four entries, which keeps grays gray", "tetrahedral" },
  { CTS_LUT_TRILINEAR, "From eight entries, as a 3D texture does", "trilinear" });
DEFINE_ENUM (deinterlace_methods, "DeinterlaceMethod",
  { CTS_DEINTERLACE_BWDIF, "Adapts to motion, with a frame of latency", "bwdif" },
  { CTS_DEINTERLACE_BOB, "Scales each field by itself, with no latency", "bob" });

DEFINE_ENUM (tensor_channels, "TensorChannels",
  { CTS_CHANNELS_RGB, "Red first", "rgb" },
  { CTS_CHANNELS_BGR, "Blue first", "bgr" });
DEFINE_ENUM (backends, "Backend",
  { CTS_BACKEND_AUTO, "The GPU if it can be used, else the CPU", "auto" },
  { CTS_BACKEND_CUDA, "The GPU, or an error", "cuda" },
  { CTS_BACKEND_CPU, "The CPU", "cpu" });
/* clang-format on */

GType
cts_enum_get_type (const CtsEnum *choices)
{
  GType type = g_type_from_name (choices->type_name);
  if (!type) {
    type = g_enum_register_static (choices->type_name, choices->values);
    gst_type_mark_as_plugin_api (type, 0);
  }
  return type;
}

const char *
cts_enum_nick (const CtsEnum *choices, int value)
{
  const GEnumValue *entry = choices->values;
  while (entry->value_nick && entry->value != value)
    entry++;
  return entry->value_nick;
}
