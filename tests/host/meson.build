foreach name : ['avx512', 'conversions', 'moves', 'strides', 'texture-unit',
  'thread-pool', 'turns', 'warps']
  executable('test-' + name, 'test-@0@.c'.format(name),
    dependencies: [cts_dep, dependency('threads')])
endforeach

judge = static_library('test-judge', 'judge.c', '../resampler/frame.c',
  dependencies: [test_support_dep, cts_dep])
foreach name : ['footprints', 'formats', 'scales']
  executable('test-' + name, 'test-@0@.c'.format(name), link_with: judge,
    dependencies: [test_support_dep, cts_dep])
endforeach
