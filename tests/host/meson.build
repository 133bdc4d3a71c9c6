foreach name : ['avx512', 'conversions', 'moves', 'strides', 'texture-unit',
  'thread-pool', 'turns', 'warps']
  executable('test-' + name, 'test-@0@.c'.format(name),
    dependencies: [cts_dep, dependency('threads')])
endforeach

executable('test-formats', 'test-formats.c', '../resampler/frame.c',
  dependencies: [test_support_dep, cts_dep])
