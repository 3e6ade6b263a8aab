// Each way that an optimizer can fail, with sed and the shell standing in for one.

// RUN: rm -rf %t && tensorcheck verify %s --split-input-file --optimizer cat | FileCheck %s --check-prefix=SAME
// SAME: not judged:
// SAME-DAG: @declined: {{.*}}'tosa.custom'
// SAME-DAG: optimizer.mlir:{{.*}}custom op 'gpu.barrier'
// SAME: cat, seed 0, {{.*}}: 2 passed, 0 failed, 2 unsupported, 0 undetermined

// A finding is saved with its inputs, and its replay command finds it again.
// RUN: %exits 1 tensorcheck verify %s --optimizer 'sed s/tosa.sub/tosa.add/' --seed 5 --out '%t/a b' --json %t/result.json > %t.out
// RUN: FileCheck %s --check-prefix=WRONG < %t.out
// RUN: sed -n 's/^  replay *//p' %t.out > %t/replay.sh && cd %t && %exits 1 sh replay.sh | FileCheck %s --check-prefix=WRONG
// WRONG: wrong: tosa.sub in @difference
// WRONG: %arg0 = s32 0
// WRONG-NEXT: %arg1 = s32 1
// WRONG-NEXT: result 0[] is 1, expected -1, bound exact
// RUN: tensorcheck run %t/a*/difference-*/after.mlir --function difference --input %t/a*/difference-*/arg0.npy --input %t/a*/difference-*/arg1.npy | FileCheck %s --check-prefix=SAVED
// SAVED: result 0 = s32 1
// RUN: FileCheck %s --check-prefix=JSON < %t/result.json
// JSON-DAG: "verdict": "wrong"
// JSON-DAG: "function": "difference"
// JSON-DAG: "failed": 1

// A crash takes only its own function with it.
// RUN: %exits 1 tensorcheck verify %s --out %t --optimizer 'p=$(cat); case $p in *tosa.sub*) kill -SEGV $$;; esac; echo "$p"' | FileCheck %s --check-prefix=CRASH
// CRASH: crash: tosa.sub in @difference
// CRASH: ended by signal 11
// CRASH: 1 passed, 1 failed

// RUN: %exits 1 tensorcheck verify %s --out %t --function magnitude --optimizer 'sleep 60' --timeout 100ms | FileCheck %s --check-prefix=HANG
// HANG: hang: tosa.abs in @magnitude
// HANG: replay {{.*}} --timeout 0.1s
// RUN: %exits 1 tensorcheck verify %s --out %t --function magnitude --optimizer 'echo no thanks >&2; exit 4' | FileCheck %s --check-prefix=REFUSED
// REFUSED: invalid: tosa.abs in @magnitude
// REFUSED: it refused the program, with status 4
// REFUSED-NEXT: no thanks
// RUN: %exits 1 tensorcheck verify %s --out %t --function magnitude --optimizer 'echo {{{' | FileCheck %s --check-prefix=GARBAGE
// GARBAGE: it wrote what does not parse
// RUN: %exits 1 tensorcheck verify %s --out %t --function magnitude --optimizer true | FileCheck %s --check-prefix=LOST
// LOST: the rewritten program lacks this function
// RUN: %exits 1 tensorcheck verify %s --out %t --function magnitude --optimizer 'sed s/tosa.abs/tosa.add/' | FileCheck %s --check-prefix=ILL
// ILL: invalid: tosa.abs in @magnitude
// ILL: after.mlir:{{.*}} 'tosa.add': it cannot take 1 operand(s)
// RUN: %exits 1 tensorcheck verify %s --out %t --function magnitude --optimizer 'sed s/f32/f16/g' | FileCheck %s --check-prefix=RETYPED
// RETYPED: its type changed from (2xf32) -> (2xf32) to (2xf16) -> (2xf16)

// RUN: %exits 2 tensorcheck verify %s --optimizer no-such-optimizer 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: cannot run the optimizer 'no-such-optimizer'
// RUN: %exits 2 tensorcheck verify %s 2>&1 | FileCheck %s --check-prefix=USAGE
// RUN: %exits 2 tensorcheck verify %s %s --optimizer cat 2>&1 | FileCheck %s --check-prefix=USAGE
// USAGE: verify takes BEFORE and AFTER, or one file and --optimizer

func.func @magnitude(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

func.func @difference(%a: tensor<i32>, %b: tensor<i32>) -> tensor<i32> {
  %0 = tosa.sub %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}

// -----

func.func @declined(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = tosa.custom %x {operator_name = "f", domain_name = "d", implementation_attrs = ""} : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @in_another_dialect() {
  gpu.barrier
}
