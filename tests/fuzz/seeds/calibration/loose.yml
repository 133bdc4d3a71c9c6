%YAML:1.0
Camera.type: "PinHole"
Camera.fx: 14
Camera.fy: 14
Camera.cx: 7.5
Camera.cy: 5.5
Camera.k1: -0.1
Camera.p1: 0.001
Camera.width: 16
Camera.height: 12
roi: {x_offset: 2, y_offset: 1, width: 8, height: 6}
