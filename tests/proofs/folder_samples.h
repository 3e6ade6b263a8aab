#pragma once

// For each of the folder's rules on integers, programs that it rewrites, and near misses.

#include <map>
#include <string>
#include <vector>

namespace tensorcheck::proofs {

using Words = std::vector<std::string>;

/// The body of a function of `%x`, `%y`: !t, `%p`: !b and `%image`: !image, whose last line gives
/// the result. It stands for one program for each choice of its `$` words. `$T` is the element
/// type, from `$least` to `$most`.
struct Sample {
  std::string rule;
  std::string body;
  std::map<std::string, Words> choices = {};
};

inline std::string constant(const std::string& name, const std::string& value,
                            const std::string& type = "!t") {
  return name + " = \"tosa.const\"() {values = dense<" + value + "> : " + type + "} : () -> " +
         type + "\n";
}

inline std::string shape(const std::string& name, const std::string& sizes, int length = 2) {
  const std::string count = std::to_string(length);
  return name + " = tosa.const_shape {values = dense<[" + sizes + "]> : tensor<" + count +
         "xindex>} : () -> !tosa.shape<" + count + ">\n";
}

inline std::vector<Sample> identity_samples() {
  const std::pair<const std::string, Words> i32{"$T", {"i32"}};
  const std::pair<const std::string, Words> i1{"$T", {"i1"}};
  const std::pair<const std::string, Words> either_side{"$xc", {"%x, %c", "%c, %x"}};
  const auto with = [](const std::string& value, const std::string& op) {
    return constant("%c", value) + "%r = tosa." + op + " $xc : (!t, !t) -> !t";
  };
  const std::string product = constant("%c", "$c") + constant("%s", "$shift", "tensor<1xi8>") +
                              "%r = tosa.mul $xc, %s : (!t, !t, tensor<1xi8>) -> tensor<2x3xi32>";
  const std::string on_itself = "%r = tosa.$op %x, %x : (!t, !t) -> ";
  return {
      {"add-zero", with("0", "add"), {i32, either_side}},
      {"sub-zero", with("0", "sub"), {i32, either_side}},
      {"div-one", with("1", "intdiv"), {i32, either_side}},
      {"div-zero", with("0", "intdiv"), {i32, {"$xc", {"%c, %x"}}}},
      {"mul-one", product, {either_side, {"$c", {"1", "-1"}}, {"$shift", {"0"}}}},
      {"mul-one",
       product,
       {i32, either_side, {"$c", {"2", "1073741824", "$least"}}, {"$shift", {"1", "30", "31"}}}},
      {"mul-zero", product, {i32, either_side, {"$c", {"0"}}, {"$shift", {"0", "1", "63"}}}},
      {"sub-self", on_itself + "!t", {i32, {"$op", {"sub", "bitwise_xor"}}}},
      {"sub-self", on_itself + "!t", {i1, {"$op", {"logical_xor"}}}},
      {"equal-self", on_itself + "!b", {i32, {"$op", {"equal", "greater_equal"}}}},
      {"greater-self", on_itself + "!b", {i32, {"$op", {"greater"}}}},
      {"combine-self",
       on_itself + "!t",
       {i32, {"$op", {"maximum", "minimum", "bitwise_and", "bitwise_or"}}}},
      {"combine-self", on_itself + "!t", {i1, {"$op", {"logical_and", "logical_or"}}}},
      {"select-constant",
       constant("%c", "$c", "!b") + "%r = tosa.select %c, %x, %y : (!b, !t, !t) -> !t",
       {{"$c", {"true", "false"}}}},
      {"select-same", "%r = tosa.select %p, %x, %x : (!b, !t, !t) -> !t"},
      {"same-type", "%r = tosa.$op %x : (!t) -> !t", {{"$op", {"identity", "cast"}}}},
      {"clamp-nothing",
       "%r = tosa.clamp %x {min_val = $a : $T, max_val = $b : $T} : (!t) -> !t",
       {{"$a", {"$least", "-127"}}, {"$b", {"$most", "126"}}}},
      {"unit-axis",
       "%r = tosa.$op %image {axis = 0 : i32} : (!image) -> !image",
       {{"$op", {"reduce_max", "reduce_min", "reduce_product", "reduce_sum", "reverse"}}}},
      {"unit-axis",
       "%r = tosa.$op %image {axis = 0 : i32} : (!image) -> !image",
       {i1, {"$op", {"reduce_all", "reduce_any"}}}},
      {"argmax-unit-axis",
       "%r = tosa.argmax %image {axis = 0 : i32} : (!image) -> tensor<2x3x1xi32>"},
      {"reshape-nothing", shape("%s", "2, 3") + "%r = tosa.reshape %x, %s : (!t, !s) -> !t"},
      {"transpose-nothing", "%r = tosa.transpose %x {perms = array<i32: 0, 1>} : (!t) -> !t"},
      {"slice-all", shape("%a", "0, 0") + shape("%s", "2, 3") +
                        "%r = tosa.slice %x, %a, %s : (!t, !s, !s) -> !t"},
      {"pad-nothing", shape("%s", "0, 0, 0, 0", 4) + constant("%c", "5", "!one") +
                          "%r = tosa.pad %x, %s, %c : (!t, !s4, !one) -> !t"},
      {"tile-once", shape("%s", "1, 1") + "%r = tosa.tile %x, %s : (!t, !s) -> !t"},
      {"concat-one", "%r = tosa.concat %x {axis = 1 : i32} : (!t) -> !t"},
      {"pool-one",
       "%r = tosa.max_pool2d %image {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = "
       "array<i64: 0, 0, 0, 0>} : (!image) -> !image"},
      {"resize-nothing",
       shape("%s", "$n, $n, 1, 1", 4) + shape("%z", "0, 0") +
           "%r = tosa.resize %image, %s, %z, %z {mode = NEAREST_NEIGHBOR} : (!image, !s4, !s, !s) "
           "-> !image",
       {{"$n", {"1", "2"}}}},
      {"dead-code",
       "%d = tosa.intdiv %x, %y : (!t, !t) -> !t\n%r = tosa.add %x, %y : (!t, !t) -> !t",
       {i32}},
      {"common-subexpression",
       "%a = tosa.intdiv %x, %y : (!t, !t) -> !t\n%b = tosa.intdiv %x, %y : (!t, !t) -> !t\n%r = "
       "tosa.add %a, %b : (!t, !t) -> !t",
       {i32}},
  };
}

inline std::vector<Sample> chain_samples() {
  const std::string twice = "%a = tosa.$op %x : (!t) -> !t\n%r = tosa.$op %a : (!t) -> !t";
  return {
      {"transpose-chain",
       "%a = tosa.transpose %image {perms = array<i32: 2, 0, 1, 3>} : (!image) -> "
       "tensor<3x1x2x1x$T>\n"
       "%r = tosa.transpose %a {perms = array<i32: 3, 0, 2, 1>} : (tensor<3x1x2x1x$T>) -> "
       "tensor<1x3x2x1x$T>"},
      {"transpose-to-reshape",
       "%r = tosa.transpose %image {perms = array<i32: 1, 0, 3, 2>} : (!image) -> "
       "tensor<2x1x1x3x$T>"},
      {"reshape-chain", shape("%s", "6, 1") + shape("%u", "3, 2") +
                            "%a = tosa.reshape %x, %s : (!t, !s) -> tensor<6x1x$T>\n"
                            "%r = tosa.reshape %a, %u : (tensor<6x1x$T>, !s) -> tensor<3x2x$T>"},
      {"clamp-chain",
       "%a = tosa.clamp %x {min_val = -5 : $T, max_val = 9 : $T} : (!t) -> !t\n"
       "%r = tosa.clamp %a {$range : $T} : (!t) -> !t",
       {{"$T", {"i8", "i16"}},
        {"$range",
         {"min_val = $least : $T, max_val = -6", "min_val = -9 : $T, max_val = -5",
          "min_val = 0 : $T, max_val = 3", "min_val = 9 : $T, max_val = $most",
          "min_val = 10 : $T, max_val = 20", "min_val = -9 : $T, max_val = 20"}}}},
      {"concat-chain",
       "%a = tosa.concat %x, %y {axis = 0 : i32} : (!t, !t) -> tensor<4x3x$T>\n"
       "%r = tosa.concat %y, %a {axis = 0 : i32} : (!t, tensor<4x3x$T>) -> tensor<6x3x$T>"},
      {"cast-round-trip",
       "%a = tosa.cast %x : (!t) -> tensor<2x3x$U>\n%r = tosa.cast %a : (tensor<2x3x$U>) -> !t",
       {{"$T", {"i1", "i8", "i16", "i32"}}, {"$U", {"i1", "i8", "i16", "i32"}}}},
      {"undo", twice, {{"$op", {"bitwise_not"}}}},
      {"undo", twice, {{"$T", {"i1"}}, {"$op", {"logical_not"}}}},
      {"undo",
       "%a = tosa.reverse %x {axis = 1 : i32} : (!t) -> !t\n%r = tosa.reverse %a {axis = $axis : "
       "i32} : (!t) -> !t",
       {{"$axis", {"0", "1"}}}},
      {"negate-twice", constant("%z", "0", "!one") +
                           "%a = tosa.negate %x, %z, %z : (!t, !one, !one) -> !t\n%r = "
                           "tosa.negate %a, %z, %z : (!t, !one, !one) -> !t"},
      {"repeat", twice, {{"$T", {"i32"}}, {"$op", {"abs"}}}},
      {"select-not",
       "%a = tosa.logical_not %p : (!b) -> !b\n%r = tosa.select %a, %x, %y : (!b, !t, !t) -> !t"},
  };
}

inline std::vector<Sample> window_samples() {
  const auto slice_of = [](const std::string& type) {
    return shape("%at", "$start") + shape("%size", "2, 2") +
           "%r = tosa.slice %a, %at, %size : (tensor<" + type + "x$T>, !s, !s) -> tensor<2x2x$T>";
  };
  const std::string padded = shape("%s", "2, 0, 1, 2", 4) + constant("%c", "7", "!one") +
                             "%a = tosa.pad %x, %s, %c : (!t, !s4, !one) -> tensor<4x6x$T>\n";
  const std::string framed =
      shape("%s", "0, 0, 1, 0, 0, 1, 0, 0", 8) + constant("%c", "$c", "!one") +
      "%a = tosa.pad %image, %s, %c : (!image, !tosa.shape<8>, !one) -> tensor<1x3x4x1x$T>\n";
  return {
      {"slice-chain",
       "%both = tosa.concat %x, %y {axis = 0 : i32} : (!t, !t) -> tensor<4x3x$T>\n" +
           shape("%s", "1, 0") + shape("%u", "3, 3") +
           "%a = tosa.slice %both, %s, %u : (tensor<4x3x$T>, !s, !s) -> tensor<3x3x$T>\n" +
           slice_of("3x3"),
       {{"$start", {"0, 0", "1, 1"}}}},
      {"slice-of-concat",
       "%a = tosa.concat %x, %y, %x {axis = 1 : i32} : (!t, !t, !t) -> tensor<2x9x$T>\n" +
           slice_of("2x9"),
       {{"$start", {"0, 1", "0, 2", "0, 3", "0, 5", "0, 7"}}}},
      {"slice-of-padding", padded + slice_of("4x6"), {{"$start", {"0, 1", "2, 4"}}}},
      {"slice-of-pad", padded + slice_of("4x6"), {{"$start", {"1, 0", "2, 1", "2, 3"}}}},
      {"pad-chain",
       padded + constant("%d", "$d", "!one") +
           "%r = tosa.pad %a, %s, %d : (tensor<4x6x$T>, !s4, !one) -> tensor<6x9x$T>",
       {{"$d", {"7", "0"}}}},
      {"pad-into-conv",
       framed + constant("%zero", "-3", "!one") + shape("%k", "1, 2, 3, 1", 4) +
           constant("%bias", "11", "tensor<1xi32>") +
           "%w = tosa.reshape %y, %k : (!t, !s4) -> !image\n"
           "%r = tosa.conv2d %a, %w, %bias, %zero, %zero {pad = array<i64: 0, 1, 0, 0>, stride = "
           "array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = i32} : "
           "(tensor<1x3x4x1xi8>, !image, tensor<1xi32>, !one, !one) -> tensor<1x3x2x1xi32>",
       {{"$T", {"i8"}}, {"$c", {"-3", "0"}}}},
      {"pad-into-max-pool",
       framed + "%r = tosa.max_pool2d %a {kernel = array<i64: 2, 2>, stride = array<i64: 1, 1>, "
                "pad = array<i64: 0, 0, 0, 0>} : (tensor<1x3x4x1x$T>) -> tensor<1x2x3x1x$T>",
       {{"$T", {"i8", "i16"}}, {"$c", {"$least", "-127"}}}},
  };
}

inline std::vector<Sample> constant_samples() {
  const std::string varied = constant("%c", "[[$least, -1, 0], [1, 2, $most]]");
  const std::string transposed =
      "%r = tosa.transpose %c {perms = array<i32: 1, 0>} : (!t) -> tensor<3x2x$T>";
  return {
      {"splat-elementwise",
       constant("%c", "$c") + constant("%d", "3") + "%r = tosa.$op %c, %d : (!t, !t) -> !t",
       {{"$T", {"i32"}},
        {"$c", {"-7", "2147483644"}},
        {"$op", {"add", "sub", "intdiv", "logical_left_shift", "logical_right_shift", "maximum"}}}},
      {"splat-movement", constant("%c", "$least") + transposed},
      {"constant-transpose", varied + transposed},
      {"constant-reshape",
       varied + shape("%s", "3, 2") + "%r = tosa.reshape %c, %s : (!t, !s) -> tensor<3x2x$T>"},
      {"constant-element", varied + shape("%a", "1, 2") + shape("%s", "1, 1") +
                               "%r = tosa.slice %c, %a, %s : (!t, !s, !s) -> tensor<1x1x$T>"},
      {"constant-reduction",
       varied + "%r = tosa.reduce_$op %c {axis = 0 : i32} : (!t) -> tensor<1x3x$T>",
       {{"$op", {"sum", "product", "max", "min"}}}},
      {"constant-operator",
       varied + "%r = tosa.$op %c : (!t) -> !t",
       {{"$T", {"i32"}}, {"$op", {"abs", "clz", "bitwise_not"}}}},
      {"constant-condition",
       constant("%c", "$c", "tensor<i1>") + "%a = tosa.cond_if %c : tensor<i1> -> (!t) { "
                                            "tosa.yield %x : !t } else { tosa.yield %y : !t }\n"
                                            "%r = tosa.bitwise_not %a : (!t) -> !t",
       {{"$c", {"true", "false"}}}},
  };
}

}  // namespace tensorcheck::proofs
