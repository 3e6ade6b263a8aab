#include "properties/programs/composites.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace tensorcheck::programs {
namespace {

struct Piece {
  ProgramCase test;
  std::optional<Trial> trial;

  bool has(Status status) const { return trial && trial->outcome.status == status; }
};

struct Composite {
  explicit Composite(CompositeCase drawn) : whole{std::move(drawn.whole)} {
    if (drawn.sites.size() == 1) return;
    for (Program& site : drawn.sites) sites.push_back({{std::move(site), whole.test.seed}});
  }

  bool needs_splitting() const { return whole.trial && !whole.has(Status::passed); }

  /// Sets `rest` if some sites failed alone and several did not.
  void join_the_rest() {
    std::vector<Program> others;
    for (const Piece& site : sites) {
      if (!site.has(Status::failed)) others.push_back(site.test.program);
    }
    if (others.size() > 1 && others.size() < sites.size())
      rest = Piece{{side_by_side(others), whole.test.seed}};
  }

  std::vector<TriedProgram> take_evidence() {
    const auto explains = [&](const Piece& site) {
      return site.has(Status::failed) || (whole.trial && site.has(whole.trial->outcome.status));
    };
    const bool split = std::ranges::any_of(sites, explains);
    if (rest && rest->has(Status::failed)) sites.push_back(*std::move(rest));
    std::vector<TriedProgram> evidence;
    for (Piece& piece : split ? std::span(sites) : std::span(&whole, 1)) {
      if (piece.trial) evidence.push_back({std::move(piece.test), *std::move(piece.trial)});
    }
    return evidence;
  }

  Piece whole;
  std::vector<Piece> sites;  ///< None if there is only one.
  /// The sites that did not fail alone, together. A failing site must not hide a fault of theirs.
  std::optional<Piece> rest;
};

}  // namespace

TriedComposites run_composites(BatchRunner& runner, std::vector<CompositeCase> cases) {
  std::vector<Composite> programs;
  programs.reserve(cases.size());
  for (CompositeCase& drawn : cases) programs.emplace_back(std::move(drawn));

  TriedComposites tried;
  std::vector<Piece*> waiting;
  std::set<Int> cleared;
  const auto run_waiting = [&](const Effort& effort) {
    std::vector<ProgramCase> sent;
    sent.reserve(waiting.size());
    for (const Piece* piece : waiting) sent.push_back(piece->test);
    TriedBatch batch = runner.run(sent, effort, std::exchange(cleared, {}));
    for (std::size_t i = 0; i < waiting.size(); ++i) waiting[i]->trial = std::move(batch.trials[i]);
    std::ranges::move(batch.joint_failures, std::back_inserter(tried.joint_failures));
    waiting.clear();
  };

  // Between them, harmless sites often have all the features of a program that stops the optimizer.
  const auto is_suspect = [&](const Piece& site) { return runner.suspects(site.test.program); };
  for (Composite& program : programs) {
    if (!program.sites.empty() && std::ranges::none_of(program.sites, is_suspect))
      cleared.insert(std::ssize(waiting));
    waiting.push_back(&program.whole);
  }
  run_waiting(campaign_effort);

  for (Composite& program : programs) {
    if (!program.needs_splitting()) continue;
    for (Piece& site : program.sites) waiting.push_back(&site);
  }
  // Alone, a site is given other inputs, so it needs more of them to be sure to fail again.
  run_waiting(shrinking_effort);

  for (Composite& program : programs) {
    program.join_the_rest();
    if (!program.rest) continue;
    cleared.insert(std::ssize(waiting));
    waiting.push_back(&*program.rest);
  }
  run_waiting(campaign_effort);

  for (Composite& program : programs) tried.pieces.push_back(program.take_evidence());
  return tried;
}

}  // namespace tensorcheck::programs
