/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host/convert/fixed/samples.h"

static CtsSamples
find_packed (const CtsPacking *packing, int sub_x, int c, CtsSamples self)
{
  const CtsLanes lanes = packing->lanes;
  const int per_word = 8 * lanes.bytes / lanes.bits;
  const CtsBuffer buffer = self.places[0].buffer;

  /* Four words hold each of the four places in the order equally often. */
  self.unit = (CtsUnit){ sub_x * per_word, 4 * lanes.bytes };
  for (int n = 0, found = 0; n < 4 * per_word; n++)
    if (packing->order[n % 4] == c)
      self.places[found++] = (CtsPlace){ buffer,
        8 * lanes.bytes * (n / per_word) + lanes.bits * (n % per_word) +
            lanes.shift };
  return self;
}

CtsSamples
cts_samples_in_frame (const CtsFormat *format, int c, CtsBuffer frame)
{
  const CtsPacking *packing = cts_format_get_packing (format);
  const CtsComponent component = format->components[c];
  const int sub = cts_format_sub (format, c, 0);
  const CtsSamples self = { component.bits, sub, { sub, component.word_bytes },
    { { frame + component.plane, component.shift } } };

  return packing ? find_packed (packing, format->sub_x, c, self) : self;
}

CtsSamples
cts_samples_in_line (CtsBuffer line, int lane_bytes, int c, int bits)
{
  const int lane = c == 2 ? 8 * lane_bytes : 0;
  CtsSamples self = { bits, 1, { 2, 2 * lane_bytes },
    { { line, lane }, { line, 8 * lane_bytes } } };

  if (line == CTS_LINE_PIXELS)
    return (CtsSamples){ bits, 1, { 1, 4 * lane_bytes },
      { { line, 8 * lane_bytes * c } } };
  if (line == CTS_LINE_EVEN)
    self.places[1] = (CtsPlace){ CTS_LINE_ODD, lane };
  else if (c == 1 || c == 2)
    self.sub = 2;
  return self;
}

int
cts_line_find_sample (CtsBuffer line, int lane)
{
  if (line == CTS_LINE_EVEN || line == CTS_LINE_ODD)
    return lane - lane % 2 + (line == CTS_LINE_ODD);
  return lane / (line == CTS_LINE_PIXELS ? 4 : (line == CTS_LINE_HALF ? 2 : 1));
}

CtsSamples
cts_samples_part (CtsSamples self, int shift, int bits)
{
  self.bits = bits;
  for (int i = 0; i < CTS_MAX_UNIT_PIXELS; i++)
    self.places[i].bit += shift;
  return self;
}
