#include "properties/programs/composites.h"

#include <algorithm>
#include <iterator>

namespace tensorcheck::programs {
namespace {

struct Piece {
  ProgramCase test;
  std::optional<Trial> trial;

  bool stopped() const { return trial && trial->stopped; }
  bool has(Status status) const { return trial && trial->outcome.status == status; }
};

struct Composite {
  explicit Composite(CompositeCase drawn) : whole{std::move(drawn.whole)} {
    if (drawn.sites.size() == 1) return;
    for (Program& site : drawn.sites) sites.push_back({{std::move(site), whole.test.seed}});
  }

  bool has_stopping_site() const { return std::ranges::any_of(sites, &Piece::stopped); }
  /// A suspect that is merely wrong alone does not count: who is suspected depends on earlier
  /// cases, and the verdict on a case must not.
  bool needs_splitting() const {
    return whole.trial ? !whole.has(Status::passed) : has_stopping_site();
  }

  std::vector<TriedProgram> take_evidence() {
    const auto explains = [&](const Piece& site) {
      return site.has(Status::failed) || (whole.trial && site.has(whole.trial->outcome.status));
    };
    const bool split = needs_splitting() && std::ranges::any_of(sites, explains);
    std::vector<TriedProgram> evidence;
    for (Piece& piece : split ? std::span(sites) : std::span(&whole, 1)) {
      if (piece.trial) evidence.push_back({std::move(piece.test), *std::move(piece.trial)});
    }
    return evidence;
  }

  Piece whole;
  std::vector<Piece> sites;  ///< None if there is only one.
};

}  // namespace

TriedComposites run_composites(BatchRunner& runner, std::vector<CompositeCase> cases) {
  std::vector<Composite> programs;
  programs.reserve(cases.size());
  for (CompositeCase& drawn : cases) programs.emplace_back(std::move(drawn));

  TriedComposites tried;
  std::vector<Piece*> waiting;
  const auto run_waiting = [&](const Effort& effort, const std::set<Int>& cleared) {
    std::vector<ProgramCase> sent;
    sent.reserve(waiting.size());
    for (const Piece* piece : waiting) sent.push_back(piece->test);
    TriedBatch batch = runner.run(sent, effort, cleared);
    for (std::size_t i = 0; i < waiting.size(); ++i) waiting[i]->trial = std::move(batch.trials[i]);
    std::ranges::move(batch.joint_failures, std::back_inserter(tried.joint_failures));
    waiting.clear();
  };

  // A site that stops the optimizer would do so in its program too, at the cost of more calls.
  for (Composite& program : programs) {
    for (Piece& site : program.sites) {
      if (runner.suspects(site.test.program)) waiting.push_back(&site);
    }
  }
  // Alone, a site is given other inputs, so it needs more of them to be sure to fail again.
  run_waiting(shrinking_effort, {});

  std::set<Int> cleared;
  for (Composite& program : programs) {
    if (program.has_stopping_site()) continue;
    const auto is_clear = [&](const Piece& site) {
      return site.trial || !runner.suspects(site.test.program);
    };
    if (!program.sites.empty() && std::ranges::all_of(program.sites, is_clear))
      cleared.insert(std::ssize(waiting));
    waiting.push_back(&program.whole);
  }
  run_waiting(campaign_effort, cleared);

  for (Composite& program : programs) {
    for (Piece& site : program.sites) {
      if (!site.trial && program.needs_splitting()) waiting.push_back(&site);
    }
  }
  run_waiting(shrinking_effort, {});

  for (Composite& program : programs) tried.pieces.push_back(program.take_evidence());
  return tried;
}

}  // namespace tensorcheck::programs
