#include "properties/diff/timing.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace tensorcheck::diff {
namespace {

constexpr double share_for_screening = 0.4;
/// A candidate must differ after each of so many looks.
constexpr Int screening_looks = 3;
constexpr double gain_of_a_win = 1.7;
constexpr double gain_of_a_loss = 2 - gain_of_a_win;
/// Giving up early can only miss a change. This takes three rounds lost at the start.
constexpr double hopeless_stake = 0.05;
/// Where half of the rounds are won, the stake could linger for long.
constexpr Int most_rounds = 100;
/// These share the processes of a round, whose start costs more than timing a small case does.
constexpr std::size_t candidates_at_once = 64;

/// Enough calls to fill a millisecond, of which some will run undisturbed.
Int calls_for(Seconds call) {
  return static_cast<Int>(std::clamp(Seconds(1e-3) / call, 3.0, 200.0));
}

double slowdown(const Pair<Seconds>& times) { return times.head / times.base; }

Seconds median(std::vector<Seconds> times) {
  std::ranges::sort(times);
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

struct Candidate {
  Int index = 0;
  Int calls = 0;
  Side slower = Side::head;
  double factor = 1;
  double stake = 1;
  Pair<std::vector<Seconds>> rounds;
};

class Contest {
 public:
  Contest(Stopwatch& stopwatch, double minimum_effect, std::uint64_t seed)
      : stopwatch_(stopwatch), least_factor_(1 + minimum_effect), seed_(seed) {}

  Timings run(Int cases) {
    std::vector<Candidate> candidates;
    for (Int index = 0; index < cases && stopwatch_.time_used() < share_for_screening; ++index) {
      if (const std::optional<Candidate> candidate = accept_quickly(index))
        candidates.push_back(*candidate);
    }
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::factor);
    confirm(std::move(candidates));
    std::ranges::stable_sort(timings_.changes, std::greater(),
                             [](const TimedChange& change) { return slowdown(change.medians); });
    return timings_;
  }

 private:
  std::optional<Pair<Seconds>> time_both(Int index, Int calls) {
    const Side first = mix(seed_, tosses_++) % 2 == 0 ? Side::base : Side::head;
    Pair<Seconds> times{};
    for (const Side side : {first, other(first)}) {
      const std::optional<Seconds> time = stopwatch_.fastest(index, side, calls);
      if (!time || time->count() <= 0) return std::nullopt;
      times[side] = *time;
    }
    return times;
  }

  std::optional<Candidate> accept_quickly(Int index) {
    Candidate candidate{.index = index, .calls = calls_for(Seconds::max())};
    Pair<Seconds> best{Seconds::max(), Seconds::max()};
    for (Int look = 0; look < screening_looks; ++look) {
      const std::optional<Pair<Seconds>> times = time_both(index, candidate.calls);
      if (!times) return std::nullopt;
      if (look == 0) ++timings_.timed;
      for (const Side side : both_sides) best[side] = std::min(best[side], (*times)[side]);
      candidate.slower = best.head > best.base ? Side::head : Side::base;
      candidate.factor = best[candidate.slower] / best[other(candidate.slower)];
      candidate.calls = calls_for(best[candidate.slower]);
      if (candidate.factor <= least_factor_) return std::nullopt;
    }
    return candidate;
  }

  /// Returns whether the candidate is settled.
  bool play_round(Candidate& candidate, double goal) {
    const std::optional<Pair<Seconds>> times = time_both(candidate.index, candidate.calls);
    if (!times) return true;
    for (const Side side : both_sides) candidate.rounds[side].push_back((*times)[side]);
    const bool won = (*times)[candidate.slower] > least_factor_ * (*times)[other(candidate.slower)];
    candidate.stake *= won ? gain_of_a_win : gain_of_a_loss;
    if (candidate.stake < goal)
      return candidate.stake < hopeless_stake || std::ssize(candidate.rounds.base) >= most_rounds;
    const Pair<Seconds> medians{median(candidate.rounds.base), median(candidate.rounds.head)};
    if (medians[candidate.slower] > least_factor_ * medians[other(candidate.slower)])
      timings_.changes.push_back({candidate.index, medians});
    return true;
  }

  void confirm(std::vector<Candidate> open) {
    const double goal = static_cast<double>(open.size()) / speed_false_alarm;
    // Slow cases must not keep each other from being settled. So a turn ends early enough to leave
    // time for the rounds that settle a clear change, three times over.
    const double share_of_a_turn = std::log(gain_of_a_win) / std::log(goal) / 3;
    while (!open.empty() && stopwatch_.time_used() < 1) {
      std::size_t playing = std::min(open.size(), candidates_at_once);
      for (std::size_t i = 0; i < playing; ++i) stopwatch_.renew(open[i].index);
      std::optional<double> end;
      for (std::size_t i = 0; i < playing;) {
        if (play_round(open[i], goal)) {
          open.erase(open.begin() + i);
          --playing;
        } else {
          ++i;
        }
        // The first candidate has waited for the processes.
        if (!end) end = std::min(1.0, stopwatch_.time_used() + share_of_a_turn);
        if (stopwatch_.time_used() >= *end) break;
      }
    }
    timings_.unsettled = std::ssize(open);
  }

  Stopwatch& stopwatch_;
  double least_factor_;
  std::uint64_t seed_;
  std::uint64_t tosses_ = 0;
  Timings timings_;
};

}  // namespace

Timings compare_times(Stopwatch& stopwatch, Int cases, double minimum_effect, std::uint64_t seed) {
  return Contest(stopwatch, minimum_effect, seed).run(cases);
}

}  // namespace tensorcheck::diff
