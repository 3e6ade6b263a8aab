#pragma once

// The subjects that `--backend` can name. Each is a directory whose subject.cpp defines its record.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "optimized/problem_files.h"
#include "optimized/worker/launch.h"
#include "optimized/worker/request.h"
#include "reference/bounds/bound.h"

namespace tensorcheck {

/// A problem as a line of a subject's own files.
struct ProblemLine {
  std::string text;    ///< Empty when they have nothing like it.
  bool exact = false;  ///< Otherwise it is the nearest that they can state.
  std::string tool;    ///< The program that runs such lines.
};

/// What a program needs to show a failure without tensorcheck.
struct FailingCall {
  Problem problem;
  Execution execution;
  std::string description;
  std::string version;         ///< Of the subject.
  std::string implementation;  ///< Empty when it failed before it had named one.
  bool after_other_cases = false;
  /// These follow `Problem::arguments()`, and take long for a large case.
  std::function<std::vector<Tensor>()> inputs;
  std::function<std::vector<BoundTensor>()> expected;
};

/// What the main program knows of a subject. All that follows `launch` is optional.
struct SubjectRecord {
  std::string name;   ///< As its worker gives it; empty where the user chooses it.
  std::string usage;  ///< How `--backend` names it, for messages.
  /// Nothing when `backend` means another subject. Throws InputError with the cause.
  std::optional<Launch> (*launch)(const std::string& backend) = nullptr;
  /// For one that is named as NAME:PLACE, a symbol by which its library is told from a plugin.
  std::string library_symbol;

  /// `family` is the one that the user has said the files are about.
  std::unique_ptr<ProblemReader> (*reader)(const Reading& reading,
                                           std::optional<Family> family) = nullptr;
  /// `implementation` may be empty, for the first.
  ProblemLine (*line_for)(const Primitive& primitive, const std::string& implementation) = nullptr;
  std::string tool;  ///< The program that runs such lines.
  /// C++ source. Throws Unsupported with the reason when there can be none.
  std::string (*standalone_program)(const FailingCall& call) = nullptr;
};

/// In the order in which they are asked.
const std::vector<SubjectRecord>& subject_records();

/// Throws InputError with the cause.
Launch find_backend(const std::string& backend);

/// Whether the subject of that name states problems in lines of its own, and so in the names and
/// tags of stored cases.
bool has_own_notation(const std::string& subject);
/// Empty unless the subject has such a notation.
ProblemLine problem_line(const std::string& subject, const Problem& problem,
                         const std::string& implementation);

/// Nothing when the subject of that name writes no programs. Throws Unsupported as its record does.
std::optional<std::string> standalone_program_of(const std::string& subject,
                                                 const FailingCall& call);

}  // namespace tensorcheck
