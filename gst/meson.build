# The readers of users' files know nothing of the element.
readers_deps = [cts_dep, gst_tag_dep, json_dep, yaml_dep, archive_dep, m_dep]
readers_dep = declare_dependency(
  link_with: static_library('readers',
    'files/calibration/colmap.c',
    'files/calibration/keys.c',
    'files/calibration/matrices.c',
    'files/calibration/model.c',
    'files/calibration/read.c',
    'files/calibration/reading.c',
    'files/calibration/search.c',
    'files/calibration/size.c',
    'files/calibration/spellings.c',
    'files/calibration/syntaxes/ini.c',
    'files/calibration/syntaxes/json.cpp',
    'files/calibration/syntaxes/npz.c',
    'files/calibration/syntaxes/ost.c',
    'files/calibration/syntaxes/xml.c',
    'files/calibration/syntaxes/yaml.c',
    'files/calibration/tree.c',
    'files/cube.c',
    'files/load.c',
    'files/map.c',
    'files/numpy/npy.c',
    'files/numpy/npz.c',
    'files/text.c',
    include_directories: include_directories('.'),
    dependencies: readers_deps,
    gnu_symbol_visibility: 'hidden',
    pic: true),
  include_directories: include_directories('.'),
  dependencies: readers_deps)

plugin_sources = files(
  'caps/fixate-format.c',
  'caps/fixate-size.c',
  'caps/hdr.c',
  'caps/multiview.c',
  'caps/scan.c',
  'caps/tensor.c',
  'caps/transform.c',
  'caps/video-info.c',
  'element.c',
  'fields/flow.c',
  'fields/label.c',
  'fields/queue.c',
  'input.c',
  'memory/allocation.c',
  'memory/buffer-pool.c',
  'memory/map-buffer.c',
  'memory/system-allocator.c',
  'memory/tensor-pool.c',
  'messages.c',
  'metadata/analytics.c',
  'metadata/box.c',
  'metadata/item-meta.c',
  'metadata/metas.c',
  'metadata/navigation.c',
  'metadata/orientation-tag.c',
  'metadata/regions.c',
  'negotiation.c',
  'output.c',
  'planning.c',
  'plugin.c',
  'properties/enums.c',
  'properties/file-value.c',
  'properties/param-specs.c',
  'properties/table.c',
  'runner.c',
  'transform.c',
)
plugin_args = ['-DCTS_VERSION="@0@"'.format(meson.project_version())]
plugin_deps = [cts_dep, readers_dep, gst_dep, gst_base_dep, gst_video_dep,
  gst_analytics_dep, m_dep]

if have_cuda
  plugin_sources += files('gpu/context.c', 'gpu/held-inputs.c', 'gpu/memory.c',
    'gpu/pinned-allocator.c')
  plugin_deps += gst_cuda_dep
else
  plugin_sources += files('gpu/stub.c')
endif
