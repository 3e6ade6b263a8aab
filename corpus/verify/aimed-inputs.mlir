// The wrong forms differ from their sources on a single number, or only past 53 bits.

// RUN: split-file %s %t
// RUN: %exits 1 tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --seed 0 | FileCheck %s --check-prefix=WRONG
// RUN: tensorcheck verify %t/source.mlir %t/sound.mlir --out %t --seed 0 | FileCheck %s --check-prefix=SOUND
// RUN: %exits 1 tensorcheck verify %t/source.mlir %t/wrong.mlir --out %t --seed 7 | FileCheck %s --check-prefix=WRONG
// RUN: tensorcheck verify %t/source.mlir %t/sound.mlir --out %t --seed 7 | FileCheck %s --check-prefix=SOUND
// WRONG: {{^| }}0 passed, 8 failed, 0 unsupported, 0 undetermined
// SOUND: 8 passed, 0 failed, 0 unsupported, 0 undetermined

//--- source.mlir

func.func @meets_a_broadcast(%x: tensor<48xi32>) -> tensor<2x24xi1> {
  %c = stablehlo.constant dense<[-500953, 242858, 141331, -726484, -224148, 920875, 266512, -5838, 312230, 218135, -862577, 270034, -972385, 905930, 756299, -15949, -456096, 155079, -508573, -597884, 503968, -13786, 134504, 754186]> : tensor<24xi32>
  %b = stablehlo.broadcast_in_dim %c, dims = [1] : (tensor<24xi32>) -> tensor<2x24xi32>
  %m = stablehlo.reshape %x : (tensor<48xi32>) -> tensor<2x24xi32>
  %y = stablehlo.compare GT, %m, %b : (tensor<2x24xi32>, tensor<2x24xi32>) -> tensor<2x24xi1>
  return %y : tensor<2x24xi1>
}

func.func @meets_one_input_in_turn(%x: tensor<1xf32>) -> tensor<20xi1> {
  %c = "tosa.const"() <{values = dense<[8.93, -18.52, 64.98, -48.25, -62.71, 76.65, -19.81, -87.27, 49.9, -61.31, 82.35, -82.3, 50.41, 58.24, -41.5, 17.05, 75.63, -20.23, 51.86, -13.15]> : tensor<20xf32>}> : () -> tensor<20xf32>
  %y = tosa.greater %x, %c : (tensor<1xf32>, tensor<20xf32>) -> tensor<20xi1>
  return %y : tensor<20xi1>
}

func.func @meets_after_an_offset(%x: tensor<24xi32>) -> tensor<24xi1> {
  %c = "tosa.const"() <{values = dense<[-500953, 242858, 141331, -726484, -224148, 920875, 266512, -5838, 312230, 218135, -862577, 270034, -972385, 905930, 756299, -15949, -456096, 155079, -508573, -597884, 503968, -13786, 134504, 754186]> : tensor<24xi32>}> : () -> tensor<24xi32>
  %o = "tosa.const"() <{values = dense<777> : tensor<24xi32>}> : () -> tensor<24xi32>
  %t = tosa.reverse %x {axis = 0 : i32} : (tensor<24xi32>) -> tensor<24xi32>
  %s = tosa.add %t, %o : (tensor<24xi32>, tensor<24xi32>) -> tensor<24xi32>
  %y = tosa.equal %s, %c : (tensor<24xi32>, tensor<24xi32>) -> tensor<24xi1>
  return %y : tensor<24xi1>
}

func.func @meets_a_maximum(%x: tensor<24x5xi32>) -> tensor<24x1xi1> {
  %c = "tosa.const"() <{values = dense<[[-500953], [242858], [141331], [-726484], [-224148], [920875], [266512], [-5838], [312230], [218135], [-862577], [270034], [-972385], [905930], [756299], [-15949], [-456096], [155079], [-508573], [-597884], [503968], [-13786], [134504], [754186]]> : tensor<24x1xi32>}> : () -> tensor<24x1xi32>
  %m = tosa.reduce_max %x {axis = 1 : i32} : (tensor<24x5xi32>) -> tensor<24x1xi32>
  %y = tosa.greater %m, %c : (tensor<24x1xi32>, tensor<24x1xi32>) -> tensor<24x1xi1>
  return %y : tensor<24x1xi1>
}

func.func @meets_in_64_bits(%x: tensor<4xi64>) -> tensor<4xi1> {
  %c = stablehlo.constant dense<1152921504606859321> : tensor<4xi64>
  %y = stablehlo.compare LT, %x, %c : (tensor<4xi64>, tensor<4xi64>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

func.func @keeps_the_low_bit(%x: tensor<4xui64>) -> tensor<4xui64> {
  %one = stablehlo.constant dense<1> : tensor<4xui64>
  %y = stablehlo.and %x, %one : tensor<4xui64>
  return %y : tensor<4xui64>
}

func.func @converts_and_returns(%x: tensor<4xi32>) -> tensor<4xi32> {
  return %x : tensor<4xi32>
}

func.func @looks_up_one_row(%k: tensor<1x1xi32>) -> tensor<1x1x1xi32> {
  %low = "tosa.const"() <{values = dense<5> : tensor<1x700x1xi32>}> : () -> tensor<1x700x1xi32>
  %one = "tosa.const"() <{values = dense<8> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
  %high = "tosa.const"() <{values = dense<5> : tensor<1x300x1xi32>}> : () -> tensor<1x300x1xi32>
  %t = tosa.concat %low, %one, %high {axis = 1 : i32} : (tensor<1x700x1xi32>, tensor<1x1x1xi32>, tensor<1x300x1xi32>) -> tensor<1x1001x1xi32>
  %y = tosa.gather %t, %k : (tensor<1x1001x1xi32>, tensor<1x1xi32>) -> tensor<1x1x1xi32>
  return %y : tensor<1x1x1xi32>
}

//--- wrong.mlir

func.func @meets_a_broadcast(%x: tensor<48xi32>) -> tensor<2x24xi1> {
  %c = stablehlo.constant dense<[-500953, 242858, 141331, -726484, -224148, 920875, 266512, -5838, 312230, 218135, -862577, 270034, -972385, 905930, 756299, -15949, -456096, 155080, -508573, -597884, 503968, -13786, 134504, 754186]> : tensor<24xi32>
  %b = stablehlo.broadcast_in_dim %c, dims = [1] : (tensor<24xi32>) -> tensor<2x24xi32>
  %m = stablehlo.reshape %x : (tensor<48xi32>) -> tensor<2x24xi32>
  %y = stablehlo.compare GT, %m, %b : (tensor<2x24xi32>, tensor<2x24xi32>) -> tensor<2x24xi1>
  return %y : tensor<2x24xi1>
}

func.func @meets_one_input_in_turn(%x: tensor<1xf32>) -> tensor<20xi1> {
  %c = "tosa.const"() <{values = dense<[8.93, -18.52, 64.98, -48.25, -62.71, 76.65, -19.81, -87.27, 49.9, -61.31, 82.35, -82.3, 50.41, 58.25, -41.5, 17.05, 75.63, -20.23, 51.86, -13.15]> : tensor<20xf32>}> : () -> tensor<20xf32>
  %y = tosa.greater %x, %c : (tensor<1xf32>, tensor<20xf32>) -> tensor<20xi1>
  return %y : tensor<20xi1>
}

func.func @meets_after_an_offset(%x: tensor<24xi32>) -> tensor<24xi1> {
  %c = "tosa.const"() <{values = dense<[-500953, 242858, 141331, -726484, -224148, 920875, 266512, -5838, 312230, 218135, -862577, 270034, -972385, 905930, 756299, -15949, -456096, 155080, -508573, -597884, 503968, -13786, 134504, 754186]> : tensor<24xi32>}> : () -> tensor<24xi32>
  %o = "tosa.const"() <{values = dense<777> : tensor<24xi32>}> : () -> tensor<24xi32>
  %t = tosa.reverse %x {axis = 0 : i32} : (tensor<24xi32>) -> tensor<24xi32>
  %s = tosa.add %t, %o : (tensor<24xi32>, tensor<24xi32>) -> tensor<24xi32>
  %y = tosa.equal %s, %c : (tensor<24xi32>, tensor<24xi32>) -> tensor<24xi1>
  return %y : tensor<24xi1>
}

func.func @meets_a_maximum(%x: tensor<24x5xi32>) -> tensor<24x1xi1> {
  %c = "tosa.const"() <{values = dense<[[-500953], [242858], [141331], [-726484], [-224148], [920875], [266512], [-5838], [312230], [218135], [-862577], [270034], [-972385], [905930], [756299], [-15949], [-456096], [155080], [-508573], [-597884], [503968], [-13786], [134504], [754186]]> : tensor<24x1xi32>}> : () -> tensor<24x1xi32>
  %m = tosa.reduce_max %x {axis = 1 : i32} : (tensor<24x5xi32>) -> tensor<24x1xi32>
  %y = tosa.greater %m, %c : (tensor<24x1xi32>, tensor<24x1xi32>) -> tensor<24x1xi1>
  return %y : tensor<24x1xi1>
}

func.func @meets_in_64_bits(%x: tensor<4xi64>) -> tensor<4xi1> {
  %c = stablehlo.constant dense<1152921504606859321> : tensor<4xi64>
  %y = stablehlo.compare LE, %x, %c : (tensor<4xi64>, tensor<4xi64>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

func.func @keeps_the_low_bit(%x: tensor<4xui64>) -> tensor<4xui64> {
  %one = stablehlo.constant dense<1> : tensor<4xui64>
  %d = stablehlo.convert %x : (tensor<4xui64>) -> tensor<4xf64>
  %r = stablehlo.convert %d : (tensor<4xf64>) -> tensor<4xui64>
  %y = stablehlo.and %r, %one : tensor<4xui64>
  return %y : tensor<4xui64>
}

func.func @converts_and_returns(%x: tensor<4xi32>) -> tensor<4xi32> {
  %f = stablehlo.convert %x : (tensor<4xi32>) -> tensor<4xf32>
  %y = stablehlo.convert %f : (tensor<4xf32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

func.func @looks_up_one_row(%k: tensor<1x1xi32>) -> tensor<1x1x1xi32> {
  %low = "tosa.const"() <{values = dense<5> : tensor<1x700x1xi32>}> : () -> tensor<1x700x1xi32>
  %one = "tosa.const"() <{values = dense<9> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
  %high = "tosa.const"() <{values = dense<5> : tensor<1x300x1xi32>}> : () -> tensor<1x300x1xi32>
  %t = tosa.concat %low, %one, %high {axis = 1 : i32} : (tensor<1x700x1xi32>, tensor<1x1x1xi32>, tensor<1x300x1xi32>) -> tensor<1x1001x1xi32>
  %y = tosa.gather %t, %k : (tensor<1x1001x1xi32>, tensor<1x1xi32>) -> tensor<1x1x1xi32>
  return %y : tensor<1x1x1xi32>
}

//--- sound.mlir

func.func @meets_a_broadcast(%x: tensor<48xi32>) -> tensor<2x24xi1> {
  %c = stablehlo.constant dense<[-500952, 242859, 141332, -726483, -224147, 920876, 266513, -5837, 312231, 218136, -862576, 270035, -972384, 905931, 756300, -15948, -456095, 155080, -508572, -597883, 503969, -13785, 134505, 754187]> : tensor<24xi32>
  %b = stablehlo.broadcast_in_dim %c, dims = [1] : (tensor<24xi32>) -> tensor<2x24xi32>
  %m = stablehlo.reshape %x : (tensor<48xi32>) -> tensor<2x24xi32>
  %y = stablehlo.compare GE, %m, %b : (tensor<2x24xi32>, tensor<2x24xi32>) -> tensor<2x24xi1>
  return %y : tensor<2x24xi1>
}

func.func @meets_one_input_in_turn(%x: tensor<1xf32>) -> tensor<20xi1> {
  %c = "tosa.const"() <{values = dense<[8.93, -18.52, 64.98, -48.25, -62.71, 76.65, -19.81, -87.27, 49.9, -61.31, 82.35, -82.3, 50.41, 58.24, -41.5, 17.05, 75.63, -20.23, 51.86, -13.15]> : tensor<20xf32>}> : () -> tensor<20xf32>
  %nc = tosa.negate %c : (tensor<20xf32>) -> tensor<20xf32>
  %nx = tosa.negate %x : (tensor<1xf32>) -> tensor<1xf32>
  %y = tosa.greater %nc, %nx : (tensor<20xf32>, tensor<1xf32>) -> tensor<20xi1>
  return %y : tensor<20xi1>
}

func.func @meets_after_an_offset(%x: tensor<24xi32>) -> tensor<24xi1> {
  %c = "tosa.const"() <{values = dense<[-500953, 242858, 141331, -726484, -224148, 920875, 266512, -5838, 312230, 218135, -862577, 270034, -972385, 905930, 756299, -15949, -456096, 155079, -508573, -597884, 503968, -13786, 134504, 754186]> : tensor<24xi32>}> : () -> tensor<24xi32>
  %o = "tosa.const"() <{values = dense<777> : tensor<24xi32>}> : () -> tensor<24xi32>
  %t = tosa.reverse %x {axis = 0 : i32} : (tensor<24xi32>) -> tensor<24xi32>
  %s = tosa.add %o, %t : (tensor<24xi32>, tensor<24xi32>) -> tensor<24xi32>
  %y = tosa.equal %s, %c : (tensor<24xi32>, tensor<24xi32>) -> tensor<24xi1>
  return %y : tensor<24xi1>
}

func.func @meets_a_maximum(%x: tensor<24x5xi32>) -> tensor<24x1xi1> {
  %c = "tosa.const"() <{values = dense<[[-500952], [242859], [141332], [-726483], [-224147], [920876], [266513], [-5837], [312231], [218136], [-862576], [270035], [-972384], [905931], [756300], [-15948], [-456095], [155080], [-508572], [-597883], [503969], [-13785], [134505], [754187]]> : tensor<24x1xi32>}> : () -> tensor<24x1xi32>
  %m = tosa.reduce_max %x {axis = 1 : i32} : (tensor<24x5xi32>) -> tensor<24x1xi32>
  %y = tosa.greater_equal %m, %c : (tensor<24x1xi32>, tensor<24x1xi32>) -> tensor<24x1xi1>
  return %y : tensor<24x1xi1>
}

func.func @meets_in_64_bits(%x: tensor<4xi64>) -> tensor<4xi1> {
  %c = stablehlo.constant dense<1152921504606859320> : tensor<4xi64>
  %y = stablehlo.compare LE, %x, %c : (tensor<4xi64>, tensor<4xi64>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

func.func @keeps_the_low_bit(%x: tensor<4xui64>) -> tensor<4xui64> {
  %one = stablehlo.constant dense<1> : tensor<4xui64>
  %two = stablehlo.constant dense<2> : tensor<4xui64>
  %y = stablehlo.remainder %x, %two : tensor<4xui64>
  return %y : tensor<4xui64>
}

func.func @converts_and_returns(%x: tensor<4xi32>) -> tensor<4xi32> {
  %f = stablehlo.convert %x : (tensor<4xi32>) -> tensor<4xf64>
  %y = stablehlo.convert %f : (tensor<4xf64>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

func.func @looks_up_one_row(%k: tensor<1x1xi32>) -> tensor<1x1x1xi32> {
  %low = "tosa.const"() <{values = dense<5> : tensor<1x700x1xi32>}> : () -> tensor<1x700x1xi32>
  %one = "tosa.const"() <{values = dense<8> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
  %high = "tosa.const"() <{values = dense<5> : tensor<1x300x1xi32>}> : () -> tensor<1x300x1xi32>
  %t = tosa.concat %low, %one, %high {axis = 1 : i32} : (tensor<1x700x1xi32>, tensor<1x1x1xi32>, tensor<1x300x1xi32>) -> tensor<1x1001x1xi32>
  %c = tosa.clamp %k {min_val = 0 : i32, max_val = 1000 : i32} : (tensor<1x1xi32>) -> tensor<1x1xi32>
  %y = tosa.gather %t, %c : (tensor<1x1001x1xi32>, tensor<1x1xi32>) -> tensor<1x1x1xi32>
  return %y : tensor<1x1x1xi32>
}
