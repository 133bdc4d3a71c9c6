stress_sources = files('buffers.c', 'instances.c', 'leaks.c', 'limits.c', 'main.c',
  'pipeline.c', 'soak.c', 'usage.c', 'walk.c')
stress_args = []
stress_deps = [rig_dep, gst_base_dep]
if have_cuda
  stress_sources += files('ordering/sides.c', 'ordering/streams.c', 'ordering/tee.c')
  stress_args += '-DHAVE_CUDA'
  stress_deps += gst_cuda_dep
endif
if 'thread' in get_option('b_sanitize').split(',')
  stress_sources += files('tsan.c')
endif

executable('test-stress', stress_sources,
  c_args: stress_args,
  dependencies: stress_deps,
  export_dynamic: true)
