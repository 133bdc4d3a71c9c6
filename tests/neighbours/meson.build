test('neighbours',
  executable('test-neighbours', 'launch.c', 'main.c', 'play.c',
    dependencies: rig_dep),
  depends: plugin,
  env: test_env,
  protocol: 'tap',
  timeout: 300)
