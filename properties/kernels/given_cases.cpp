#include "properties/kernels/given_cases.h"

#include <algorithm>
#include <filesystem>

#include "properties/kernels/onednn/benchdnn.h"
#include "properties/kernels/value_plan.h"
#include "support/files.h"

namespace tensorcheck {
namespace {

/// Up to this much work, a problem is run on every implementation, the slow scalar ones included.
constexpr double small_work = 1 << 24;

/// benchdnn keeps its batch files in a folder for each driver.
std::optional<Family> driver_for(const std::string& file, const CampaignOptions& options) {
  if (options.ops.size() == 1) return families_named(options.ops)[0];
  if (file == "-") return std::nullopt;
  return find_named<Family>(std::filesystem::absolute(file).parent_path().filename().string());
}

void read_file(const std::string& file, const CampaignOptions& options, Result& result,
               std::vector<GivenCase>& cases) {
  const std::string text = read_text(file);
  const std::string shown = file == "-" ? "<stdin>" : file;
  const auto first = text.find_first_not_of(" \t\n");
  if (file.ends_with(".json") ||
      (first != std::string::npos && (text[first] == '{' || text[first] == '['))) {
    cases.push_back({case_from_json(text, shown), true});
    return;
  }
  if (text.find("dnn_verbose,") != std::string::npos ||
      text.find("dnnl_verbose,") != std::string::npos) {
    throw InputError(shown +
                     ": this is an ONEDNN_VERBOSE log, which tensorcheck does not read; oneDNN's "
                     "verbose_converter turns it into benchdnn lines");
  }
  for (const benchdnn::Entry& entry : benchdnn::read(text, shown, driver_for(file, options))) {
    if (entry.problem) {
      cases.push_back(
          {{.problem = *entry.problem, .execution = {.implementation = entry.implementation}}});
    } else if (entry.error.empty()) {
      result.counts.add(Status::unsupported);
      ++result.not_judged["tensorcheck lacks " + entry.unsupported];
    } else if (const std::string error = entry.place + ": " + entry.error;
               result.input_errors.empty() || result.input_errors.back() != error) {
      result.input_errors.push_back(error);
    }
  }
}

}  // namespace

std::vector<GivenCase> read_given_cases(const std::vector<std::string>& files,
                                        const CampaignOptions& options, Result& result) {
  const std::vector<Family> families = families_named(options.ops);
  std::vector<GivenCase> cases;
  for (const std::string& file : files) {
    try {
      read_file(file, options, result, cases);
    } catch (const InputError& error) {
      result.input_errors.emplace_back(error.what());
    }
  }
  const std::size_t left_out = std::erase_if(cases, [&](const GivenCase& given) {
    const Problem& problem = given.test.problem;
    return std::ranges::count(families, problem.family()) == 0 ||
           (!options.dtypes.empty() &&
            std::ranges::count(options.dtypes, problem.operands[0].dtype) == 0);
  });
  if (left_out > 0)
    result.notes.push_back("--op and --dtype left out " + std::to_string(left_out) + " cases");
  return cases;
}

std::vector<KernelCase> variants_of(const GivenCase& given, const BackendInfo& backend,
                                    const CampaignOptions& options, const Pins& pins) {
  KernelCase test = given.test;
  const bool small = test.work() <= small_work;
  if (!given.complete) {
    test.execution.isa = backend.isas.back().name;
    if (test.execution.implementation.empty())
      test.execution.implementation = small ? "all" : "first";
  }
  pins.apply(test.execution);
  if (given.complete && options.values.empty()) return {test};

  Numerics numerics = backend.contract.numerics_for(test.problem);
  numerics.non_finite = numerics.non_finite && !options.assume_finite;
  std::vector<KernelCase> variants;
  for (const ValueFamily family : options.values.empty() ? every<ValueFamily>() : options.values) {
    plan_values(variants.emplace_back(test), family, options.seed, numerics);
  }
  // Some kernels are built for the best instruction set alone, and AVX2 is the most common one.
  const bool also_avx2 = !given.complete && !pins.isa && test.execution.implementation == "all" &&
                         test.execution.isa != "avx2" &&
                         std::ranges::count(backend.isas, "avx2", &Isa::name) > 0;
  for (std::size_t i = 0, count = variants.size(); also_avx2 && i < count; ++i) {
    variants.emplace_back(KernelCase(variants[i])).execution.isa = "avx2";
  }
  return variants;
}

}  // namespace tensorcheck
