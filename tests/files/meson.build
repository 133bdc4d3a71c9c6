foreach name : ['calibration', 'cube', 'npy']
  executable('test-' + name, 'test-' + name + '.c', 'comma.c',
    dependencies: readers_dep)
endforeach
