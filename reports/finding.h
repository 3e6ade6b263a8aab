#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/comparison.h"
#include "reports/error_map.h"
#include "reports/fault_draft.h"

namespace tensorcheck {

enum class Verdict {
  wrong,
  crash,
  hang,
  memory,   ///< A guard was touched or an input changed.
  error,    ///< The case was accepted, then failed.
  invalid,  ///< An optimizer refused valid IR or wrote invalid IR.
};
constexpr const char* spellings(Verdict) { return "wrong crash hang memory error invalid"; }

struct InputElement {
  std::string tensor;
  Index index;
  std::string value;
};

/// The input elements that one element of a result rests on.
struct Provenance {
  std::vector<InputElement> elements;
  bool partial = false;  ///< There are more, and these are the ones that stand out.
};

/// Distances from the expected value, in steps from one value of a type to the next.
struct Ulps {
  std::string dtype;
  double error = 0;  ///< Infinite when the result is not finite.
  double allowed = 0;
};

/// The first wrong element of a result. Values are text, so that NaN and 64-bit integers survive.
struct Mismatch {
  std::string tensor;
  Index index;
  std::string expected;
  std::string actual;
  std::string bound;  ///< What was allowed, such as "exact" or "[0.99, 1.01]".
  Int wrong = 0;      ///< Wrong elements in the tensor.
  Int elements = 0;
  ErrorMap map;
  std::optional<Ulps> ulps;  ///< For a kernel, where a finite number is expected.
  Provenance inputs;
};

/// What came of changing one size alone. The lists are sorted.
struct SizeTrials {
  std::string name;
  std::vector<Int> failing;
  std::vector<Int> passing;
  Int largest = 0;  ///< Also with other sizes changed.
};

/// What came of running a failing case at other sizes.
struct SizeDependence {
  /// It holds wherever the case has failed, such as "N % 16 != 0". Empty if nothing simple does.
  std::string condition;
  Int failed = 0;  ///< Combinations of sizes, as are the next two.
  Int passed = 0;
  Int passed_within = 0;  ///< Although they meet the condition.
  std::vector<SizeTrials> sizes;
};

/// The shrunk case that shows a finding, and how it behaves.
struct ShownCase {
  std::string description;  ///< It may take several lines.
  std::string title;        ///< What it computes, where `ops` has only a library's word for that.
  std::map<std::string, Int> sizes;  ///< By the names that the kernel's author has for them.
  std::optional<SizeDependence> size_dependence;
  std::string case_file;
  std::string replay;  ///< A shell command.
  Int output_elements = 0;
  std::optional<Int> threads;
  std::string isa;
  std::vector<std::string> passing_implementations;
  bool beyond_specification = false;  ///< The tools accept it, but its specification does not.
  Int reruns = 0;
  Int reproduced = 0;  ///< Reruns that failed again.
};

/// How to see a finding without tensorcheck.
struct Reproducer {
  std::string tool;             ///< The subject's own test driver.
  std::string command;          ///< For that tool. Empty if it cannot state the case.
  bool exact = true;            ///< Otherwise it is the nearest that the tool can state.
  std::string standalone_file;  ///< A program that calls the subject itself.
};

/// The cases that have failed for the cause of a finding.
struct Occurrences {
  Int count = 1;
  /// The number of the first, and its features. With them, merging can group the findings of shards
  /// as one run would have.
  std::optional<Int> order;
  std::vector<std::string> first_features;
  std::optional<Mismatch> first_mismatch;  ///< Where shrinking has left a smaller tensor.
  std::string origin;               ///< The place and the name of the first, if it was given.
  std::map<std::string, Int> cpus;  ///< In a merged result: how many on each processor.
  std::string subject;              ///< In a merged result that has several.
};

/// The known fault that a finding has been shown to be, or else the one that would excuse it.
struct Excuse {
  std::string known_fault;  ///< Its id.
  /// It names the finding, and no more: the user's own workload is wrong, whoever knew.
  bool only_labelled = false;
  std::string excused_case_file;    ///< The first failure that it covered, as that was drawn.
  std::optional<FaultDraft> draft;  ///< Nothing where no known fault could describe the finding.
};

/// All failures with one cause. One failure is described by the members up to `change` alone.
/// Those that do not apply stay empty.
struct Finding {
  Verdict verdict = Verdict::wrong;
  std::vector<std::string> ops;
  /// The kernel that a backend chose, or the first pass that breaks a program.
  std::string implementation;
  std::string detail;  ///< What went wrong, beyond `mismatch`.
  std::optional<Mismatch> mismatch;
  /// What the case has; known faults are written in these terms.
  std::vector<std::string> features;
  std::string function;          ///< Of a given program.
  std::optional<Change> change;  ///< Set by `diff`.

  ShownCase shown;
  Reproducer reproducer;
  Occurrences seen;
  Excuse excuse;

  bool known() const { return !excuse.known_fault.empty(); }
  bool excused() const { return known() && !excuse.only_labelled; }
  bool flaky() const { return shown.reproduced < shown.reruns; }
};

}  // namespace tensorcheck
