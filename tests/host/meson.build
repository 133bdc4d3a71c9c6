foreach name : ['avx512', 'conversions', 'pool', 'strides', 'texture-unit', 'turns', 'warps']
  test(name,
    executable('test-' + name, 'test-@0@.c'.format(name),
      dependencies: [cts_dep, dependency('threads')]),
    protocol: 'tap',
    workdir: meson.project_source_root())
endforeach
