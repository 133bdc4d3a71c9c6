zimg_dep = dependency('zimg', required: false, include_type: 'system')

executable('test-reference', 'test-reference.c',
  c_args: zimg_dep.found() ? ['-DHAVE_ZIMG'] : [],
  dependencies: [test_support_dep, zimg_dep])
