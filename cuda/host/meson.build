# Everything here has flags of its own, so it all comes as libraries.
host_sources = []
host_libs = []
host_args = ['-D_GNU_SOURCE']

# The loops see only finite numbers. Saying so lets clamps become vector
# minima and maxima; sums keep their order.
loop_args = cc.get_supported_arguments(
  '-ffinite-math-only', '-fno-signed-zeros', '-fno-trapping-math')
# Clang warns of the one store loop, for any word, that it cannot vectorise.
loop_args += cc.get_supported_arguments('-Wno-pass-failed')
loop_sets = {'c': []}
if host_machine.cpu_family() in ['x86', 'x86_64']
  loop_sets += {'avx2': ['-mavx2', '-mfma']}
  host_args += '-DCTS_HAVE_AVX2'
endif

foreach name, isa_args : loop_sets
  host_libs += static_library('cts-loops-' + name, 'loops-@0@.c'.format(name),
    c_args: loop_args + isa_args,
    include_directories: cts_include,
    dependencies: glib_dep,
    pic: true)
  # A clamp that keeps NaN out of a table's index cannot have loop_args.
  host_libs += static_library('cts-grade-' + name, 'grade.c',
    c_args: isa_args + ['-DGRADE=cts_grade_' + name] +
      cc.get_supported_arguments('-fno-trapping-math', '-Wno-pass-failed'),
    include_directories: cts_include,
    dependencies: glib_dep,
    pic: true)
endforeach

# Warps meet NaN and infinity past a horizon, so they cannot have loop_args.
if 'avx2' in loop_sets
  host_libs += static_library('cts-warp-avx2', 'spots-avx2.c', 'warp-avx2.c',
    'direct-taps.c', 'direct-avx2.c',
    c_args: loop_sets['avx2'] +
      cc.get_supported_arguments('-fno-trapping-math'),
    include_directories: cts_include,
    dependencies: glib_dep,
    pic: true)
  host_libs += static_library('cts-avx512', 'pairs-avx512.c',
    'direct-taps.c', 'direct-avx512.c',
    c_args: loop_sets['avx2'] + ['-mavx512f', '-mavx512bw', '-mavx512vl', '-mavx512vnni'] +
      cc.get_supported_arguments('-fno-trapping-math'),
    include_directories: cts_include,
    dependencies: glib_dep,
    pic: true)
endif

# The scalar sampler is large: -O3 and tracking its variables double the time
# that it takes to compile.
host_libs += static_library('cts-warp-sample', 'warp-sample.c',
  c_args: host_args + (get_option('debug') ? ['-g1'] : []),
  override_options: get_option('optimization') == '3' ? ['optimization=2'] : [],
  include_directories: cts_include,
  dependencies: glib_dep,
  pic: true)

host_libs += static_library('cts-host',
  'bands.c',
  'bilinear.c',
  'cpu.c',
  'direct.c',
  'pairs.c',
  '../pool.c',
  'separable-plan.c',
  'separable.c',
  'warp.c',
  c_args: host_args,
  include_directories: cts_include,
  dependencies: [glib_dep, m_dep, dependency('threads')],
  pic: true)
