test('resampler',
  executable('test-resampler',
    'backend.c', 'case-jobs.c', 'cases.c', 'color.c', 'frame.c', 'main.c',
    'map.c', 'opencv.c', 'plan.c', 'quality.c', 'runner.c', 'table.c',
    'kernels.c', 'view.c',
    dependencies: [test_support_dep, cts_dep]),
  protocol: 'tap',
  timeout: 600)
