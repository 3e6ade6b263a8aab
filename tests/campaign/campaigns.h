#pragma once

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
    write("problems", lines + "--lrn ic1ih1\n--reorder 2y3\n");
    write("optimizer.sh", R"(
      text=$(cat)
      printf . >>calls
      case " $AT_CALLS " in *" $(wc -c <calls) "*) kill -"$DISRUPTION" "$CAMPAIGN" ;; esac
      case $text in *tosa.clz*) kill -SEGV $$ ;; esac
      printf '%s\n' "$text" | sed 's/tosa.minimum/tosa.maximum/; s/tf.AddV2/tf.Sub/; s/tf.Mul/tf.Sub/')");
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
    return render_json(result);
  }

  /// tensorcheck, with its process in $CAMPAIGN.
  const std::string program = R"(sh -c 'CAMPAIGN=$$ exec tensorcheck "$@"' sh )";
  const std::string patient = " --jobs 1 --shrink-time 5m --timeout 5m ";
  const std::string on_plugin = " --backend " + shell_quote(DISRUPTING_PLUGIN) + patient;
  const std::string kernels = program + "fuzz --cases 120" + on_plugin;
  const std::string given = program + "check problems" + on_plugin;
  const std::string programs =
      program + "fuzz --optimizer 'sh optimizer.sh' --syntax 22 --cases 130 --seed 3" + patient;
  const std::string rewrites =
      program + "fuzz --optimizer 'sh optimizer.sh' --dialect tf --backend reference --cases 40" +
      patient;
};

}  // namespace tensorcheck
