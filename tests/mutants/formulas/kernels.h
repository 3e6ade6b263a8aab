#pragma once

// The kernels of language models, each with switches for other ways to be right and for faults.

#include <tensorcheck/plugin.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tensorcheck::mutants::formulas {

using Int = std::int64_t;
using Floats = std::vector<float>;

float to_bf16(float x);
float to_f16(float x);
/// By a polynomial of this degree, 2 or 3, which is within 1.8e-3 or 7.6e-5.
float rough_exp(float x, int degree);

/// One call, with its tensors as floats.
struct Job {
  const TensorcheckCall& call;
  std::string_view switches;  ///< With a space after each.
  std::vector<Floats> in;
  std::vector<Floats> out;

  Int size(const char* name) const { return tensorcheck_size(&call, name); }
  bool has(std::string_view word) const;
};

/// A kernel's declaration, and its code.
struct Form {
  const char* formula;
  const char* inputs;
  const char* where;
  const char* contract;
  void (*run)(Job& job);
};

struct Variant {
  std::string name;  ///< It starts with "wrong/" or "right/", and is part of no other.
  Form form;
  std::string switches;
};

/// A fault, and a correct variant. `label` is a switch too.
Variant wrong(const std::string& label, const Form& form, const std::string& switches = "");
Variant right(const std::string& label, const Form& form, const std::string& switches = "");

// One for each file.
std::vector<Variant> attention_variants();
std::vector<Variant> layer_variants();

}  // namespace tensorcheck::mutants::formulas
