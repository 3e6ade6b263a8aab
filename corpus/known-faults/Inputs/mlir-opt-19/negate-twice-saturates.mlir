// RUN: tensorcheck verify %s --optimizer 'mlir-opt-19 --canonicalize'

func.func @f(%arg0: tensor<1xi8>) -> tensor<1xi8> {
  %0 = tosa.negate %arg0 : (tensor<1xi8>) -> tensor<1xi8>
  %1 = tosa.negate %0 : (tensor<1xi8>) -> tensor<1xi8>
  return %1 : tensor<1xi8>
}
