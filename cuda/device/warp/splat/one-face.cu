/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The splatting kernel's instances for maps that are smooth all over. */
#include "device/warp/splat/tiles.cuh"

splat::Instance
splat::find_for_one_face (int count)
{
  return find_instance<false> (count);
}
