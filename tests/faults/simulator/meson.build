# Its file name must not end in .so, or GStreamer would load it as a plugin.
simulated_driver = shared_library('cuda.so', 'driver.c',
  name_suffix: '1',
  c_args: '-fvisibility=default',
  dependencies: [glib_dep, cudart_dep.partial_dependency(compile_args: true)])

simulator = {
  'sources': files('kernels.c', 'runtime.c'),
  'args': ['-DSIMULATED'],
  'libraries': [simulated_driver],
  'calls': [
    'cts_separable_launch',
    'cts_bilinear_launch',
    'cts_unscaled_launch',
    'cts_banded_launch',
    'cts_warp_launch',
    'cts_warp_linear_launch',
    'cts_warp_cubic_launch',
    'cts_mipmap_launch',
    'cts_probe_launch',
  ],
}
