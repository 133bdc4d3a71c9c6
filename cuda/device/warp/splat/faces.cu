/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The splatting kernel's instances for cube maps and two fisheyes. */
#include "device/warp/splat/tiles.cuh"

splat::Instance
splat::find_for_faces (int count)
{
  return find_instance<true> (count);
}
