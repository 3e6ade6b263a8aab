// Branches, loops and variables are compared too.

// RUN: tensorcheck verify %s %s --cases 12 | FileCheck %s --check-prefix=SAME
// SAME: 3 passed, 0 failed

// A condition that straddles its step allows both regions.
// RUN: tensorcheck verify %s --function branch --cases 600 --optimizer 'sed -e "s/add .a, .b/add %%c, %%b/; s/add .0, .c/add %%0, %%a/"'
// RUN: %exits 1 tensorcheck verify %s --out %t --function branch --optimizer 'sed s/tosa.ceil/tosa.floor/'

// RUN: %exits 1 tensorcheck verify %s --out %t --function count --optimizer 'sed s/tosa.greater/tosa.greater_equal/' | FileCheck %s --check-prefix=TRIP
// TRIP: is 1, expected 0
// RUN: %exits 1 tensorcheck verify %s --out %t --function count --optimizer 'sed s/yield..next/yield\ %%i/' | FileCheck %s --check-prefix=ENDLESS
// ENDLESS: it still loops after 131072 trips, where the source ends after

// RUN: %exits 1 tensorcheck verify %s --out %t --function store --optimizer 'sed /variable_write/d' | FileCheck %s --check-prefix=STORE
// STORE: @state[] is 7, expected 0

func.func @branch(%a: tensor<f32>, %b: tensor<f32>, %c: tensor<f32>) -> tensor<f32> {
  %0 = tosa.add %a, %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %1 = tosa.add %0, %c : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %2 = tosa.greater %1, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
  %3 = tosa.cond_if %2 : tensor<i1> -> tensor<f32> {
    tosa.yield %a : tensor<f32>
  } else {
    %4 = tosa.ceil %c : (tensor<f32>) -> tensor<f32>
    tosa.yield %4 : tensor<f32>
  }
  return %3 : tensor<f32>
}

func.func @count(%n: tensor<i8>) -> tensor<i32> {
  %limit = tosa.cast %n : (tensor<i8>) -> tensor<i32>
  %zero = "tosa.const"() <{values = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %0 = tosa.while_loop (%i = %zero) : (tensor<i32>) -> tensor<i32> {
    %more = tosa.greater %limit, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  } do {
  ^bb0(%i: tensor<i32>):
    %next = tosa.add %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %next : tensor<i32>
  }
  return %0 : tensor<i32>
}

tosa.variable @state = dense<7> : tensor<i32>

func.func @store(%x: tensor<i32>) {
  tosa.variable_write @state, %x : tensor<i32>
  return
}
