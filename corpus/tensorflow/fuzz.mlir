// `fuzz --dialect` on a shell command, as a user's tf-opt would be given.

// RUN: tensorcheck fuzz --dialect tfl --optimizer 'tensorcheck opt --tfl-optimize' --cases 40 --backend reference --out %t | FileCheck %s
// CHECK: drawn for tfl-optimize: 15 programs

// A wrong pass is shrunk to the operators that it needs, and its case replays.
// RUN: rm -rf %t
// RUN: %if mutant-folder %{ %exits 1 tensorcheck fuzz --dialect tf --optimizer 'mutant-folder per-channel --tf-optimize' --seed 1 --cases 320 --backend reference --out %t --json %t.json %}
// RUN: %if mutant-folder %{ FileCheck %s --check-prefix=WRONG < %t.json %}
// WRONG: "misses-per-channel"
// RUN: %if mutant-folder %{ ls %t/tf-*/after.mlir | head -1 | sed s/after.mlir/before.mlir/ | xargs cat | %exits 1 tensorcheck verify - --optimizer 'mutant-folder per-channel --tf-optimize' --assume-finite --out %t.again %}

// RUN: %exits 2 tensorcheck fuzz --dialect onnx --optimizer builtin 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: 'onnx' is not one of: tosa tf tfl
// RUN: %exits 2 tensorcheck fuzz --dialect tf --optimizer false
