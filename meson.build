project('cudatexscale', 'c', 'cpp',
  version: '0.2.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'cpp_std=c++17', 'cpp_eh=none',
    'buildtype=debugoptimized', 'optimization=3',
    'warning_level=2'])

cc = meson.get_compiler('c')
add_project_arguments(cc.get_supported_arguments(
    '-Wno-unused-parameter', '-Wshadow', '-Wmissing-prototypes', '-Wvla',
    '-fvisibility=hidden', '-fno-math-errno'),
  language: 'c')

if get_option('b_sanitize') != 'none'
  add_project_arguments('-DCTS_SANITIZED', language: 'c')
endif
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: ['c', 'cpp'])
  # RapidJSON 1.1 adds to a null pointer to see that its stack has no room yet.
  add_project_arguments('-fno-sanitize=pointer-overflow', language: 'cpp')
endif

gst_version = '>= 1.22'
glib_dep = dependency('glib-2.0', version: '>= 2.64', include_type: 'system')
gst_dep = dependency('gstreamer-1.0', version: gst_version, include_type: 'system')
gst_base_dep = dependency('gstreamer-base-1.0', version: gst_version, include_type: 'system')
gst_video_dep = dependency('gstreamer-video-1.0', version: gst_version, include_type: 'system')
# In gst-plugins-bad, from 1.24.
gst_analytics_dep = dependency('gstreamer-analytics-1.0', include_type: 'system', required: false)
if gst_analytics_dep.found()
  gst_analytics_dep = declare_dependency(dependencies: gst_analytics_dep,
    compile_args: '-DHAVE_ANALYTICS')
endif
gst_tag_dep = dependency('gstreamer-tag-1.0', version: gst_version, include_type: 'system')
json_dep = dependency('RapidJSON', include_type: 'system')
archive_dep = dependency('libarchive', include_type: 'system')
yaml_dep = dependency('yaml-0.1', include_type: 'system')
m_dep = cc.find_library('m', required: false)

# The GPU back end needs both the toolkit and GStreamer's CUDA library.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
gst_cuda_dep = dependency('gstreamer-cuda-1.0', version: gst_version,
  include_type: 'system', required: get_option('cuda'))
have_cuda = nvcc.found() and gst_cuda_dep.found()

subdir('cuda')
subdir('gst')

plugin_dir = get_option('libdir') / 'gstreamer-1.0'
# Built here so that GST_PLUGIN_PATH=build finds it first.
plugin = shared_module('gstcudatexscale', plugin_sources,
  c_args: plugin_args,
  dependencies: plugin_deps,
  install: true,
  install_dir: plugin_dir)
plugin_path = get_option('prefix') / plugin_dir
if plugin_path != gst_dep.get_variable('pluginsdir')
  # Every Meson shows an install script's arguments, but not every one its output.
  meson.add_install_script('true',
    'NOTE: GStreamer does not look there. Set GST_PLUGIN_PATH=' + plugin_path,
    skip_if_destdir: true)
endif

gst_check_dep = dependency('gstreamer-check-1.0', version: gst_version,
  include_type: 'system', required: get_option('tests'))
if gst_check_dep.found()
  dependency('glib-2.0', version: '>= 2.70', required: get_option('tests'))
  gst_controller_dep = dependency('gstreamer-controller-1.0', version: gst_version,
    include_type: 'system')
  subdir('docs/examples')
  subdir('tests')
endif

summary({'CUDA back end': have_cuda, 'GStreamer': gst_dep.version()}, bool_yn: true)
