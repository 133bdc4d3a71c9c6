# The readers of users' files know nothing of GStreamer.
readers_deps = [cts_dep, gst_tag_dep, json_dep, yaml_dep, m_dep]
readers_dep = declare_dependency(
  link_with: static_library('readers',
    'files/calibration.c',
    'files/colmap.c',
    'files/cube.c',
    'files/document-json.cpp',
    'files/document-xml.c',
    'files/document-yaml.c',
    'files/document.c',
    'files/keyed.c',
    'files/load.c',
    'files/lookup.c',
    'files/npy.c',
    'files/text.c',
    dependencies: readers_deps,
    gnu_symbol_visibility: 'hidden',
    pic: true),
  include_directories: include_directories('.'),
  dependencies: readers_deps)

plugin_sources = files(
  'allocation.c',
  'analytics.c',
  'box.c',
  'caps.c',
  'choice.c',
  'element.c',
  'engine.c',
  'enums.c',
  'frame.c',
  'host-memory.c',
  'layout.c',
  'look.c',
  'metas.c',
  'multiview.c',
  'negotiation.c',
  'orientation.c',
  'planning.c',
  'plugin.c',
  'points.c',
  'properties.c',
  'size.c',
  'specs.c',
  'stream.c',
  'user-file.c',
  'video-pool.c',
)
plugin_args = ['-DCTS_VERSION="@0@"'.format(meson.project_version())]
plugin_deps = [cts_dep, readers_dep, gst_dep, gst_base_dep, gst_video_dep,
  gst_analytics_dep, m_dep]

if have_cuda
  plugin_sources += files('gpu.c', 'gpu-memory.c', 'held-inputs.c', 'pinned.c')
  plugin_deps += gst_cuda_dep
else
  plugin_sources += files('gpu-absent.c')
endif
