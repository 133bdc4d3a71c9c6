cts_include = include_directories('.')

plan_sources = files(
  'backend.c',
  'plan/build-step.c',
  'plan/color.c',
  'plan/error.c',
  'plan/remap-table.c',
  'plan/curved-points.c',
  'plan/format.c',
  'plan/geometry.c',
  'plan/lens.c',
  'plan/look.c',
  'plan/matrix.c',
  'plan/plan.c',
  'plan/points.c',
  'plan/separable.c',
  'plan/settings.c',
  'plan/solve.c',
  'plan/view.c',
  'plan/warp.c',
)

subdir('host')
subdir('device')

cts_lib = static_library('cts', plan_sources, host_sources, device_sources,
  include_directories: cts_include,
  link_whole: host_libs,
  dependencies: [glib_dep, m_dep, cudart_dep],
  pic: true)

cts_dep = declare_dependency(link_with: cts_lib,
  include_directories: cts_include,
  dependencies: [glib_dep, m_dep, cudart_dep])
