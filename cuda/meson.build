cts_include = include_directories('.')

plan_sources = files(
  'backend.c',
  'kept-frames.c',
  'run-tensor.c',
  'thread-pool.c',
  'plan/append.c',
  'plan/build-plan.c',
  'plan/build-step.c',
  'plan/color/compile.c',
  'plan/color/lut.c',
  'plan/color/primaries.c',
  'plan/color/space.c',
  'plan/convert-setup.c',
  'plan/ends.c',
  'plan/error.c',
  'plan/filter/axis-setup.c',
  'plan/format.c',
  'plan/geometry/cameras/invert-camera.c',
  'plan/geometry/cameras/lens.c',
  'plan/geometry/map-points.c',
  'plan/geometry/matrix.c',
  'plan/geometry/cameras/newton.c',
  'plan/geometry/placement.c',
  'plan/geometry/cameras/projection-setup.c',
  'plan/geometry/cameras/sensor-setup.c',
  'plan/geometry/remap-table.c',
  'plan/geometry/warp-setup.c',
  'plan/plan.c',
  'plan/reduction.c',
  'plan/settings.c',
  'plan/staging.c',
  'plan/tensor/batch.c',
  'plan/tensor/tensor.c',
)

subdir('host')
subdir('device')

cts_lib = static_library('cts', plan_sources, device_sources,
  include_directories: cts_include,
  # The second lets the compiler round without calling the library.
  c_args: ['-D_GNU_SOURCE', cc.get_supported_arguments('-fno-trapping-math')],
  link_whole: host_libs,
  dependencies: [glib_dep, m_dep, cudart_dep, dependency('threads')],
  pic: true)

cts_dep = declare_dependency(link_with: cts_lib,
  include_directories: cts_include,
  dependencies: [glib_dep, m_dep, cudart_dep])
