# Its file name must not end in .so, or GStreamer would load it as a plugin.
simulated_driver = shared_library('cuda.so', 'driver.c',
  name_suffix: '1',
  c_args: '-fvisibility=default',
  dependencies: [glib_dep, cudart_dep.partial_dependency(compile_args: true)])

simulator = {
  'sources': files('kernels.c', 'runtime.c'),
  'args': ['-DSIMULATED'],
  'libraries': [simulated_driver],
  'calls': ['cts_copy_launch', 'cts_kernel_launch', 'cts_pack_launch', 'cts_probe_launch'],
}
