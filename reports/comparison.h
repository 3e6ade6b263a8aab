#pragma once

// What `diff` learns beyond its findings.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "reports/counts.h"
#include "reports/error_distribution.h"

namespace tensorcheck {

/// Which of the two sides a finding fails on.
enum class Change { regressed, fixed, both };
constexpr const char* spellings(Change) { return "regressed fixed both"; }

/// The base or the head.
struct ComparedSubject {
  std::string argument;  ///< As --base or --head named it.
  std::string subject;
  std::string version;
  Counts counts;
};

/// Cases of one operator on which the sides differ in the same way.
struct Shift {
  std::string op;
  std::string base;  ///< The implementation that it chose, or why it declined.
  std::string head;
  Int count = 0;
  std::string example;  ///< The first of the cases, on one line.
  std::string case_file;
};

enum class Trend { same, worse, better };
constexpr const char* spellings(Trend) { return "same worse better"; }

/// Over the cases of one operator for which both sides gave outputs.
struct AccuracyChange {
  ErrorDistribution base;
  ErrorDistribution head;
  Int outputs = 0;
  Int changed = 0;  ///< Outputs that differ bitwise.
  Trend trend = Trend::same;
};

/// A case whose time changed by more than the minimum effect and the noise.
struct SpeedChange {
  std::string op;
  std::string example;  ///< The case, on one line.
  std::string case_file;
  std::string base_implementation;
  std::string head_implementation;
  double base_seconds = 0;  ///< The median for one call.
  double head_seconds = 0;

  /// Changes are listed by this, the highest first: they matter as far as their cases take time.
  double weight() const { return std::max({0.0, base_seconds, head_seconds}); }
};

struct Comparison {
  ComparedSubject base;
  ComparedSubject head;
  std::vector<Shift> support_lost;
  std::vector<Shift> support_gained;
  std::vector<Shift> implementation_changes;
  std::map<std::string, AccuracyChange> accuracy;  ///< By operator.
  Int timed = 0;                                   ///< Cases whose speed was compared.
  double minimum_effect = 0;                       ///< 0.1 stands for 10%.
  std::vector<SpeedChange> speed_changes;
};

}  // namespace tensorcheck
