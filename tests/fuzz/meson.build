foreach name : ['calibration', 'cube', 'npy', 'plan', 'tensor']
  if get_option('fuzz')
    executable('fuzz-' + name, name + '.c', 'fuzz.c',
      link_args: '-fsanitize=fuzzer',
      dependencies: readers_dep)
  else
    executable('test-fuzz-' + name, name + '.c', 'fuzz.c', 'replay.c',
      c_args: '-DTARGET="@0@"'.format(name),
      dependencies: readers_dep)
  endif
endforeach
