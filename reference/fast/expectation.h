#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "reference/fast/tile_sums.h"

namespace tensorcheck::fast {

class Sieve;

enum class Method {
  naive,  ///< The reference kernels, on parts of the graph.
  fast,   ///< Short cuts, where the graph has any.
};

/// What a call may write, computed piece by piece as it is needed.
class Expectation {
 public:
  struct Options {
    Method method = Method::fast;
    bool together = false;  ///< The errors of sums are judged together too.
    bool keeps = false;     ///< What is computed is kept for further outputs, if it is small.
  };

  Expectation(const Call& call, const Options& options);
  Expectation(const Expectation&) = delete;
  Expectation& operator=(const Expectation&) = delete;
  ~Expectation();

  /// It returns whether it wants more.
  using Visitor = std::function<bool(const Piece&)>;

  /// Whether its pieces come from the naive kernels alone.
  bool is_naive() const;
  /// Whether a short cut shows that all `outputs` are right.
  bool clears(const std::vector<Tensor>& outputs);
  /// Whether that also shows that the bounds say something. If not, it leaves probes.
  bool clears_only_sharp_cases() const;
  /// One piece at a time, in any order.
  void for_each_piece(const Visitor& visit);
  /// The same for pieces that hold all wrong elements of `outputs`. Returns whether those were all.
  bool for_each_doubtful_piece(const std::vector<Tensor>& outputs, const Visitor& visit);
  /// A few small pieces that the last such call, or `clears`, found likely to say something.
  void for_each_probe(const Visitor& visit) const;
  /// All pieces put together; follows the arguments.
  std::vector<BoundTensor> whole();

 private:
  struct Share {
    const Product* product;  ///< Null for the naive kernels.
    OutputBox output;
    std::optional<TileSums> sums;
    std::vector<Piece> pieces;
  };

  TileSums& sums_of(Share& share) const;
  bool accepts_quickly(const Product& product, const Tensor& output);

  Call call_;
  Options options_;
  std::vector<Product> products_;
  std::vector<Share> shares_;
  std::unique_ptr<Sieve> sieve_;
  std::vector<OutputBox> probes_;
};

}  // namespace tensorcheck::fast
