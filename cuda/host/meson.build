# Everything here has flags of its own, so it all comes as libraries.
host_libs = []
host_args = ['-D_GNU_SOURCE']
host_kwargs = {'include_directories': cts_include, 'dependencies': [glib_dep, m_dep], 'pic': true}

# The loops see only finite numbers. Saying so lets clamps become vector
# minima and maxima; sums keep their order.
loop_args = cc.get_supported_arguments(
  '-ffinite-math-only', '-fno-signed-zeros', '-fno-trapping-math')
# Clang warns of the one store loop, for any word, that it cannot vectorise.
loop_args += cc.get_supported_arguments('-Wno-pass-failed')
# Tracking variables through so much inlined code lengthens the build.
loop_args += get_option('debug') ? ['-g1'] : []
isa_args = {'c': []}
dsp_sources = {'c': 'dsp-c.c', 'avx2': 'x86/dsp-avx2.c'}
if host_machine.cpu_family() in ['x86', 'x86_64']
  isa_args += {'avx2': ['-mavx2', '-mfma']}
  host_args += '-DCTS_HAVE_AVX2'
endif

foreach name, args : isa_args
  host_libs += static_library('cts-dsp-' + name, dsp_sources[name],
    'warp/pyramid/make-tmpl.c',
    c_args: loop_args + args + ['-DLOOPS=cts_pyramid_makers_' + name],
    kwargs: host_kwargs)
endforeach

host_libs += static_library('cts-pack', 'pack.c', c_args: loop_args, kwargs: host_kwargs)

avx512_args = ['-mavx512f', '-mavx512bw', '-mavx512vl', '-mprefer-vector-width=512']
convert_args = isa_args
if 'avx2' in isa_args
  avx512_args += isa_args['avx2']
  host_libs += static_library('cts-floats-avx512', 'x86/floats-avx512.c',
    c_args: loop_args + avx512_args,
    kwargs: host_kwargs)
  # Division and roots are slow at this width, so they become estimates that are
  # refined to about 2 ulp.
  convert_args += {'avx512': avx512_args + cc.get_supported_arguments(
    '-funsafe-math-optimizations', '-fno-associative-math', '-fno-reciprocal-math')}
endif
foreach name, args : convert_args
  host_libs += static_library('cts-convert-' + name,
    'convert/tile-tmpl.c',
    'words/deinterlace-tmpl.c', 'words/repack-tmpl.c',
    c_args: loop_args + args + ['-DFILL=cts_convert_fill_' + name,
      '-DDEINTERLACE=cts_deinterlace_fill_' + name, '-DREPACK=cts_repack_fill_' + name],
    kwargs: host_kwargs)
endforeach

# A row program's loops need vectors that can pick bytes.
row_sets = {'c': [host_machine.cpu_family() == 'aarch64' ? 'tmpl' : 'plain', []]}
if 'avx2' in isa_args
  row_sets += {'avx2': ['tmpl', isa_args['avx2']], 'avx512': ['tmpl', avx512_args + ['-mavx512vbmi']]}
endif
foreach name, set : row_sets
  host_libs += static_library('cts-rows-' + name, 'convert/fixed/loops-@0@.c'.format(set[0]),
    c_args: loop_args + set[1] + ['-DLOOPS=cts_row_loops_' + name],
    kwargs: host_kwargs)
endforeach

# Warps meet NaN and infinity past a horizon, so they cannot have loop_args.
warp_args = cc.get_supported_arguments('-fno-trapping-math')
foreach name, args : isa_args
  host_libs += static_library('cts-pyramid-' + name, 'warp/pyramid/read-tmpl.c',
    c_args: warp_args + args + ['-DLOOPS=cts_pyramid_readers_' + name],
    kwargs: host_kwargs)
endforeach
foreach name, set : 'avx2' not in isa_args ? {} : {
  'avx2': [['warp/positions-tmpl.c', 'warp/sample-tmpl.c', 'x86/bilinear8-avx2.c'], []],
  'avx512': [['x86/dsp-avx512.c', 'x86/bilinear8-avx512.c'],
    ['-mavx512f', '-mavx512bw', '-mavx512vl', '-mavx512vnni']],
}
  host_libs += static_library('cts-' + name, set[0], 'warp/bilinear8-taps.c',
    c_args: isa_args['avx2'] + set[1] + warp_args,
    kwargs: host_kwargs)
endforeach

# The scalar sampler is large: -O3 and tracking its variables double the time
# that it takes to compile.
host_libs += static_library('cts-warp-sample', 'warp/sample-scalar.c',
  c_args: host_args + (get_option('debug') ? ['-g1'] : []),
  override_options: get_option('optimization') == '3' ? ['optimization=2'] : [],
  kwargs: host_kwargs)

host_libs += static_library('cts-host',
  'backend.c',
  'convert/curve-table.c',
  'convert/fixed/bind.c',
  'convert/fixed/builder.c',
  'convert/fixed/edges.c',
  'convert/fixed/job.c',
  'convert/fixed/kernel.c',
  'convert/fixed/program.c',
  'convert/fixed/samples.c',
  'convert/fixed/shuffle.c',
  'convert/fixed/taps.c',
  'convert/fixed/walk.c',
  'convert/prepare.c',
  'scale/bilinear.c',
  'scale/prepare.c',
  'scale/tile.c',
  'scale/weights.c',
  'scale/weights-q14.c',
  'tasks.c',
  'warp/bilinear8.c',
  'warp/pyramid/base.c',
  'warp/pyramid/layout.c',
  'warp/pyramid/pyramid.c',
  'warp/pyramid/survey.c',
  'warp/pyramid/update.c',
  'warp/pyramid/weights.c',
  'warp/tile.c',
  'words/prepare.c',
  c_args: host_args,
  kwargs: host_kwargs)
