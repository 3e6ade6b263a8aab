// What an optimizer writes is read like any file, and its path may be any path.

// RUN: tensorcheck verify %s --optimizer 'iconv -f UTF-8 -t UTF-16' | FileCheck %s
// RUN: tensorcheck verify %s --optimizer 'printf "\357\273\277"; cat' | FileCheck %s
// RUN: tensorcheck verify %s --optimizer 'builtin -p "builtin.module(cse, canonicalize)"' | FileCheck %s
// CHECK: 1 passed, 0 failed

// A tool that cannot read a program is not to blame for it.
// RUN: rm -rf %t && mkdir -p "%t/l'été dernier"
// RUN: printf '#!/bin/sh\n! grep -q tosa\n' > "%t/l'été dernier/my-opt"
// RUN: chmod +x "%t/l'été dernier/my-opt"
// RUN: %exits 3 tensorcheck verify %s --out %t --optimizer "\"%t/l'été dernier/my-opt\" --pass" | FileCheck %s --check-prefix=FOREIGN
// FOREIGN: the optimizer cannot read it

func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
