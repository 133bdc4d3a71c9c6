executable('test-neighbours', 'launch.c', 'main.c', 'play.c',
  dependencies: rig_dep)
