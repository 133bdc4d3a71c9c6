foreach name : ['calibration', 'cube', 'map']
  executable('test-' + name, 'test-' + name + '.c', 'comma.c',
    dependencies: readers_dep)
endforeach
