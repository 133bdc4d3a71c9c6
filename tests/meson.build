# The reference and the helpers see the resampler's header but not its code.
test_includes = [include_directories('.', '../gst'), cts_include]
test_libs = [gst_dep, gst_video_dep, m_dep, cudart_dep]
# Sanitizers would spend most of their time in this arithmetic. They still see
# image.c, which reads and writes the frames.
reference_lib = static_library('test-reference-maths',
  'reference/color/coding.c',
  'reference/color/nonlinear.c',
  'reference/color/space.c',
  'reference/color/transfer.c',
  'reference/deinterlace.c',
  'reference/finer-alpha.c',
  'reference/map.c',
  'reference/plane.c',
  'reference/reference.c',
  'reference/sampling.c',
  'reference/taps.c',
  'reference/warp.c',
  'reference/weights.c',
  'reference/work.c',
  include_directories: test_includes,
  dependencies: test_libs,
  override_options: ['b_sanitize=none'])
test_support_dep = declare_dependency(
  link_with: static_library('test-support',
    'reference/image.c',
    'support/compare.c',
    have_cuda ? 'support/gpu.c' : 'support/gpu-absent.c',
    'support/job.c',
    'support/pattern.c',
    'support/pattern-files.c',
    'support/program.c',
    'support/walk.c',
    'support/zoneplate.c',
    link_whole: reference_lib,
    include_directories: test_includes,
    dependencies: test_libs),
  include_directories: test_includes,
  dependencies: test_libs)

subdir('reference')
subdir('host')
subdir('resampler')
subdir('files')
subdir('fuzz')
subdir('rig')
subdir('element')
subdir('stress')
subdir('neighbours')
subdir('faults')
subdir('bench')

# Each script, with the modules that it needs, gets a launcher named test-NAME.
foreach script, modules : {
  'docs/test_example.py': 'gi',
  'docs/test_launch_lines.py': 'numpy',
  'docs/test_model_input.py': 'gi,numpy',
  'docs/test_property_reference.py': 'sys',
  'peers/test_ffmpeg_color.py': 'cv2',
  'peers/test_calibrations.py': 'cv2,gi',
  'peers/test_ffmpeg_bwdif.py': 'cv2',
  'peers/test_ffmpeg_views.py': 'cv2',
  'peers/test_opencv_lens.py': 'cv2',
  'peers/test_opencv_resize.py': 'cv2',
  'peers/test_opencv_warp.py': 'cv2',
  'peers/test_preprocessing.py': 'cv2,PIL',
}
  configure_file(input: 'python-test.in',
    output: import('fs').stem(script).replace('_', '-'),
    configuration: {'SCRIPT': 'tests' / script, 'MODULES': modules})
endforeach

test('all', find_program('run'), args: meson.project_build_root(),
  timeout: 0, verbose: true)
