# The element is linked in, so that the linker can put inject.c in its way.
fault_sources = files('faults.c', 'inject.c')
fault_calls = ['g_try_malloc', 'g_try_malloc0', 'g_try_malloc_n', 'g_try_malloc0_n',
  'g_try_realloc_n', 'pthread_create']
fault_args = ['-fvisibility=default']
fault_programs = {'faults': {}}

if have_cuda
  fault_sources += files('inject-cuda.c')
  fault_args += '-DHAVE_CUDA'
  fault_calls += [
    'cudaDriverGetVersion',
    'cudaGetDevice',
    'cudaDeviceGetAttribute',
    'cudaFuncGetAttributes',
    'cudaFuncSetAttribute',
    'cudaPointerGetAttributes',
    'cudaGetMipmappedArrayLevel',
    'cudaMemsetAsync',
    'cudaMemcpyAsync',
    'cudaMemcpy2DAsync',
    'cudaMemcpy2DToArrayAsync',
    'cudaMemcpy3DAsync',
    'cudaLaunchKernel',
    'cudaLaunchKernelExC',
    'cudaMalloc',
    'cudaMallocPitch',
    'cudaHostAlloc',
    'cudaMallocArray',
    'cudaMalloc3DArray',
    'cudaMallocMipmappedArray',
    'cudaCreateTextureObject',
    'cudaCreateSurfaceObject',
    'cudaStreamCreate',
    'cudaFree',
    'cudaFreeHost',
    'cudaFreeArray',
    'cudaFreeMipmappedArray',
    'cudaDestroyTextureObject',
    'cudaDestroySurfaceObject',
    'cudaStreamDestroy',
    'cudaStreamSynchronize',
    'cudaEventCreateWithFlags',
    'cudaEventRecord',
    'cudaStreamWaitEvent',
    'cudaEventDestroy',
    'CuInit',
    'CuDeviceGetCount',
    'gst_cuda_context_push',
    'cts_host_memory_wrap',
  ]
  subdir('simulator')
  fault_programs += {'faults-simulated': simulator}
endif

foreach name, extra : fault_programs
  # The pretend driver must come before a real one on LD_LIBRARY_PATH.
  wraps = ['-Wl,--disable-new-dtags']
  foreach call : fault_calls + extra.get('calls', [])
    wraps += '-Wl,--wrap=' + call
  endforeach
  executable('test-' + name, fault_sources, extra.get('sources', []),
    objects: plugin.extract_all_objects(recursive: false),
    c_args: plugin_args + fault_args + extra.get('args', []),
    link_args: wraps,
    link_with: extra.get('libraries', []),
    dependencies: [rig_dep, plugin_deps])
endforeach
