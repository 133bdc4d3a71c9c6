if not have_cuda
  device_sources = files('stub.c')
  cudart_dep = declare_dependency()
  subdir_done()
endif

# The nvcc on the path may be a link or a script, so ask it where its toolkit
# is. A distribution's packages put theirs where the compiler looks anyway.
fs = import('fs')
cuda_args = []
cuda_library_dirs = []
dry_run = run_command(nvcc, '--dryrun', '-x', 'cu', '-c', '/dev/null', check: true)
foreach line : dry_run.stderr().split('\n')
  if line.startswith('#$ INCLUDES=') or line.startswith('#$ LIBRARIES=')
    foreach flag : line.contains('"') ? line.split('"') : line.split('=')[1].split()
      dir = flag.substring(2)
      if flag.startswith('-I') and dir != '/usr/include' and fs.exists(dir / 'cuda.h')
        cuda_args += ['-isystem', dir]
      elif flag.startswith('-L') and fs.is_absolute(dir)
        cuda_library_dirs += dir
      endif
    endforeach
  endif
endforeach
cudart_dep = declare_dependency(compile_args: cuda_args,
  dependencies: [
    cc.find_library('cudart_static', dirs: cuda_library_dirs),
    cc.find_library('dl'),
    cc.find_library('rt'),
    dependency('threads'),
  ])

archs = get_option('cuda-archs')
known = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
if archs == ['native']
  # The GPUs of this machine. Failing those, PTX that serves any.
  archs = []
  smi = find_program('nvidia-smi', required: false)
  if smi.found()
    present = run_command(smi, '--query-gpu=compute_cap', '--format=csv,noheader',
      check: false).stdout().replace('.', '').split()
    foreach arch : present
      if 'sm_' + arch in known and arch not in archs
        archs += arch
      endif
    endforeach
  endif
  archs = archs.length() > 0 ? archs : ['75-ptx']
elif archs.length() == 0
  # Machine code runs on its whole generation, but not on Tegra. The PTX serves
  # those GPUs, and later ones.
  foreach arch : ['75', '80', '90', '100', '120']
    if 'sm_' + arch in known
      archs += arch
    endif
  endforeach
  archs += ['75-ptx', '90-ptx']
endif

nvcc_args = ['-std=c++17', '-O3', '-I' + meson.current_source_dir() / '..',
  '-Xcompiler', '-fPIC,-fvisibility=hidden,-fno-exceptions,-fno-threadsafe-statics,-fno-strict-aliasing,-Wall',
  '-Xfatbin', '-compress-all']
foreach arch : archs
  number = arch.split('-')[0]
  code = arch.endswith('-ptx') ? 'compute_' : 'sm_'
  # The kernels use nothing newer than Hopper's, so later GPUs share its PTX.
  source = number.to_int() > 90 and code == 'sm_' ? '90' : number
  nvcc_args += '-gencode=arch=compute_@0@,code=@1@@2@'.format(source, code, number)
endforeach
foreach flag : run_command('pkg-config', '--cflags-only-I', 'glib-2.0', check: true).stdout().split()
  nvcc_args += ['-isystem', flag.substring(2)]
endforeach
# Builds that are not for speed compile their kernels ten times as fast.
if get_option('optimization') in ['0', 'g', '1'] and run_command(nvcc, '--help', check: true).stdout().contains('--Ofast-compile')
  nvcc_args += '--Ofast-compile=max'
endif
if get_option('werror')
  nvcc_args += ['-Werror', 'all-warnings', '-Xcompiler', '-Werror']
endif

cuda_compiler = generator(nvcc,
  output: '@BASENAME@.cu.o',
  depfile: '@BASENAME@.cu.d',
  arguments: nvcc_args + ['-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])

device_sources = [
  files('backend.c', 'capabilities.c', 'check.c', 'kernel-table.c',
    'shared-memory.c',
    'memory/arrays.c', 'memory/atlas.c', 'memory/buffers.c', 'memory/lookup-tables.c',
    'memory/textures.c', 'memory/upload.c', 'tensor/output.c'),
  # The slowest come first. Two of one name would share a depfile.
  cuda_compiler.process('banded/joint-fine.cu', 'banded/per-plane-fine.cu',
    'warp/filter/instances-bytes.cu', 'warp/filter/instances-fields.cu',
    'warp/filter/instances-low-fields.cu',
    'warp/filter/choose-instance.cu', 'warp/filter/fit-tiles.cu',
    'rolling/walk.cu', 'rolling/strips.cu', 'convert/convert.cu',
    'banded/joint-bytes.cu', 'banded/per-plane-bytes.cu', 'banded/floats.cu',
    'warp/linear.cu', 'warp/deferred/samples.cu', 'warp/deferred/guards.cu', 'warp/mipmap.cu',
    'warp/splat/faces.cu', 'warp/splat/one-face.cu', 'warp/splat/launch-splat.cu',
    'warp/pyramid/halve.cu', 'warp/pyramid/layout.cu', 'warp/pyramid/probes.cu',
    'warp/splat/fit-patches.cu', 'tensor/batch-warp.cu', 'tensor/batch-filter.cu',
    'tensor/items.cu', 'tensor/pack.cu',
    'words/copy.cu', 'words/deinterlace.cu', 'words/repack.cu',
    'paired/pair-kernel.cu', 'paired/pair-launch.cu',
    'two-stage/down.cu', 'two-stage/across.cu', 'two-stage/launch.cu',
    'two-stage/prepare.cu', 'scale/bilinear.cu', 'banded/choose.cu',
    'scale/tables.cu', 'convert/upsample-420.cu', 'probe.cu',
    preserve_path_from: meson.current_source_dir()),
]
