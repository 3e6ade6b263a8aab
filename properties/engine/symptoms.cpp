#include "properties/engine/symptoms.h"

#include <cmath>
#include <cstdlib>
#include <regex>

namespace tensorcheck {
namespace {

/// An error below this share of the right value is lost accuracy, not another number: it is two
/// steps of bf16, the coarsest type.
constexpr double slight_error = 1.0 / 64;
/// std::regex recurses for each character, and a message is the user's.
constexpr std::size_t longest_message = 500;

/// The first group of the first match, or "none".
std::string found_in(const std::string& text, const std::regex& expression) {
  std::smatch match;
  return std::regex_search(text, match, expression) ? match.str(1) : "none";
}

std::vector<std::string> pattern_of(const Mismatch& mismatch) {
  const double expected = std::strtod(mismatch.expected.c_str(), nullptr);
  const double actual = std::strtod(mismatch.actual.c_str(), nullptr);
  const bool slight = std::abs(actual - expected) < slight_error * std::abs(expected);
  return {"tensor=" + mismatch.tensor,
          mismatch.wrong == 1                       ? "extent=single"
          : 2 * mismatch.wrong <= mismatch.elements ? "extent=part"
                                                    : "extent=most",
          slight ? "error=slight" : "error=gross"};
}

}  // namespace

std::vector<std::string> symptoms_of(const Finding& failure) {
  static const std::regex signal(R"(signal (\d+))");
  static const std::regex damage("(padding|strides|changed)");
  static const std::regex buffer(R"((?:\bof|its input) (?:the |an? )?(\w+))");
  static const std::regex refused(R"('([\w.]+)' op )");
  static const std::regex number(R"(\d\w*)");
  const std::string detail = failure.detail.substr(0, longest_message);
  switch (failure.verdict) {
    case Verdict::wrong:
      return failure.mismatch ? pattern_of(*failure.mismatch) : std::vector<std::string>();
    case Verdict::crash: return {"signal=" + found_in(detail, signal)};
    case Verdict::memory: {
      const std::string kind = found_in(detail, damage);
      return {"damage=" + (kind == "none" ? "outside" : kind),
              "buffer=" + found_in(detail, buffer)};
    }
    case Verdict::invalid: return {"refused=" + found_in(detail, refused)};
    case Verdict::hang: return {};
    default:
      return {"message=" + std::regex_replace(detail.substr(0, detail.find('\n')), number, "N")};
  }
}

}  // namespace tensorcheck
