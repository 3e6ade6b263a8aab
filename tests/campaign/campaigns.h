#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "reports/render.h"
#include "tests/kernels/scratch.h"

namespace tensorcheck {

/// Campaigns with several findings, which `disruption` can upset at chosen calls of what they test.
class Campaigns : public InScratch {
 protected:
  void SetUp() override {
    InScratch::SetUp();
    std::string lines;
    for (int length = 1; length <= 60; ++length)
      lines += "--reorder --stag=a --dtag=a " + std::to_string(length) + "\n";
    write("problems", lines + "--rnn l1t1mb1sic1\n--reorder 2y3\n");
    write("optimizer.sh", R"(
      text=$(cat)
      printf . >>calls
      case " $AT_CALLS " in *" $(wc -c <calls) "*)
        case $DISRUPTION in
          TERM) kill -TERM -"$CAMPAIGN" 0 ;;
          STOP) kill -STOP "$CAMPAIGN"; sleep 1.5; kill -CONT "$CAMPAIGN" ;;
          *-subject) kill -"${DISRUPTION%-*}" 0 ;;
          slow) sleep 0.3 ;;
          *) kill -"$DISRUPTION" "$CAMPAIGN" ;;
        esac ;;
      esac
      case $text in *tosa.clz*) kill -SEGV $$ ;; esac
      printf '%s\n' "$text" | sed 's/tosa.minimum/tosa.maximum/; s/tf.AddV2/tf.Sub/; s/tf.Mul/tf.Sub/')");
    // A large module that is rewritten as a whole, and a small one that must be taken apart.
    std::string text;
    for (int i = 0; i < 24; ++i) {
      if (i == 18) text += "// -----\n";
      text += function_with(i == 21 ? "clz %a" : i % 7 == 5 ? "minimum %a, %b" : "abs %a", i);
    }
    write("functions.mlir", "// --split-input-file\n" + text);
  }

  /// `operation` is a TOSA operator with its operands, which are %a and maybe %b.
  static std::string function_with(const std::string& operation, int number) {
    return fmt::format(
        "func.func @f{0}(%a: {1}, %b: {1}) -> {1} {{\n  %0 = tosa.{2} : ({1}{3}) -> {1}\n"
        "  return %0 : {1}\n}}\n",
        number, "tensor<4xi32>", operation, operation.ends_with('b') ? ", tensor<4xi32>" : "");
  }

  static std::string disruption(const std::string& how, const std::string& calls) {
    return "export DISRUPTION=" + how + " AT_CALLS='" + calls + "'; ";
  }

  Result result_in(const std::string& out) const {
    return result_from_json(read_text(directory / out / "result.json"), out);
  }

  /// All of a result that does not depend on the clock.
  std::string outcome_in(const std::string& out) const {
    Result result = result_in(out);
    result.seconds = 0;
    result.runs.clear();
    std::erase_if(result.notes,
                  [](const auto& note) { return note.starts_with("runs that were"); });
    return render_json(result);
  }

  /// tensorcheck, in a process group of its own, with its process in $CAMPAIGN.
  const std::string program = R"(setsid -w sh -c 'CAMPAIGN=$$ exec tensorcheck "$@"' sh )";
  const std::string patient = " --jobs 1 --shrink-time 5m --timeout 5m ";
  const std::string on_plugin = " --backend " + shell_quote(DISRUPTING_PLUGIN) + patient;
  const std::string kernels = program + "fuzz --cases 120" + on_plugin;
  const std::string given = program + "check problems" + on_plugin;
  const std::string programs =
      program + "fuzz --optimizer 'sh optimizer.sh' --syntax 22 --cases 130 --seed 3" + patient;
  const std::string rewrites =
      program + "fuzz --optimizer 'sh optimizer.sh' --dialect tf --backend reference --cases 40" +
      patient;
  const std::string functions =
      program + "verify functions.mlir --optimizer 'sh optimizer.sh'" + patient;
  const std::string two_backends = program + "diff --speed-time 0 --base reference --head " +
                                   shell_quote(DISRUPTING_PLUGIN) + patient;
  const std::string two_optimizers =
      program + "diff --base-optimizer cat --head-optimizer 'sh optimizer.sh'" + patient;
};

}  // namespace tensorcheck
