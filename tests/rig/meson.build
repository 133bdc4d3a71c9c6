rig_dep = declare_dependency(
  link_with: static_library('test-rig',
    'ask.c',
    'cube.c',
    'feed.c',
    'line.c',
    'optics.c',
    'rig.c',
    'route.c',
    'spot.c',
    'tensor.c',
    'view-rig.c',
    dependencies: [test_support_dep, gst_check_dep]),
  dependencies: [test_support_dep, gst_check_dep])
