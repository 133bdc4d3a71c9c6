bench_sources = files('main.c', 'jobs.c', 'measure.c', 'inputs.c', 'element.c',
  'streams.c', 'ladder.c', 'floor/host.c', 'peers/zimg.c', 'peers/opencv.c',
  'peers/ffmpeg.c', 'aliasing.c', 'batch.c', 'survey/draw.c', 'survey/parse.c',
  'survey/report.c', 'survey/rows.c', 'survey/survey.c')
bench_deps = [glib_dep, gst_dep, gst_video_dep, dependency('dl'),
  test_support_dep]
bench_args = ['-DBENCH_SOURCE_ROOT="@0@"'.format(meson.project_source_root())]

# Only its header: the library is loaded at run time, where it is installed.
bench_zimg_dep = dependency('zimg', required: false, include_type: 'system')
if bench_zimg_dep.found()
  bench_deps += bench_zimg_dep.partial_dependency(compile_args: true)
  bench_args += '-DHAVE_ZIMG'
endif

if have_cuda
  bench_sources += [files('gpu.c', 'peers/npp.c'), cuda_compiler.process('floor/device.cu')]
  bench_deps += [gst_cuda_dep, cudart_dep]
else
  bench_sources += files('gpu-absent.c')
endif

executable('cts-bench', bench_sources, c_args: bench_args,
  dependencies: bench_deps)
