#include "properties/verify/instances.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>

#include "properties/verify/inputs.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

/// The first attempts give all dynamic dimensions one size. Later ones let each take that size, 1,
/// the size of the same dimension in another tensor, or any.
std::vector<Shape> draw_shapes(const Signature& signature, const std::vector<Int>& sizes,
                               std::uint64_t seed, Int attempt) {
  constexpr std::array<Int, 3> first_sizes{1, 2, 5};
  const bool uniform = attempt < std::ssize(first_sizes);
  std::uint64_t state = mix(seed, attempt);
  const auto next = [&] { return state = mix(state, 0); };
  const auto any_size = [&] {
    if (!sizes.empty() && next() % 3 == 0) return pick(sizes, next());
    return static_cast<Int>(1 + next() % std::min<Int>(3 + attempt / 4, 40));
  };
  const auto declared_size = [&](Int d) {
    const bool result = !signature.results.empty() && next() % 2 == 0;
    const DeclaredType other = pick(result ? signature.results : signature.arguments, next());
    return other.shape && d < rank(*other.shape) ? (*other.shape)[d] : dynamic_size;
  };
  const Int common_size = uniform ? first_sizes[attempt] : any_size();
  const std::size_t common_rank = next() % 6;
  std::vector<Shape> shapes;
  for (const DeclaredType& type : signature.arguments) {
    Shape shape =
        type.shape.value_or(Shape(next() % 4 == 0 ? next() % 6 : common_rank, dynamic_size));
    for (Int d = 0; d < rank(shape); ++d) {
      if (shape[d] != dynamic_size) continue;
      const std::uint64_t way = uniform ? 0 : next() % 6;
      if (way == 1) shape[d] = 1;
      if (way == 2) shape[d] = any_size();
      if (way >= 3) shape[d] = declared_size(d);
      if (shape[d] == dynamic_size) shape[d] = common_size;
    }
    shapes.push_back(std::move(shape));
  }
  return shapes;
}

/// The product of the sizes that `counts`, which may be past any integer type.
template <class Predicate>
double product_of(const Shape& shape, Predicate counts) {
  double product = 1;
  for (Int d = 0; d < rank(shape); ++d) product *= counts(d) ? static_cast<double>(shape[d]) : 1;
  return product;
}

/// The most elements that the signature gives cause for: those of its largest tensor, or of its
/// tensors of one rank broadcast together.
double stated_elements(const Signature& signature) {
  constexpr double largest_broadcast = 1 << 22;
  const auto known_elements = [](const Shape& shape) {
    return product_of(shape, [&](Int d) { return shape[d] > 0; });
  };
  double most = 0;
  std::map<Int, Shape> broadcasts;
  for (const auto* types : {&signature.arguments, &signature.results}) {
    for (const DeclaredType& type : *types) {
      const Shape shape = type.shape.value_or(Shape());
      Shape& broadcast = broadcasts.try_emplace(rank(shape), shape).first->second;
      for (Int d = 0; d < rank(shape); ++d) broadcast[d] = std::max(broadcast[d], shape[d]);
      most = std::max(
          {most, known_elements(shape), std::min(known_elements(broadcast), largest_broadcast)});
    }
  }
  return most;
}

/// Whether the drawn sizes make some argument far larger than anything that the signature states.
/// One long dimension, taken for all the dynamic ones, would need gigabytes.
bool is_outsized(const Signature& signature, const std::vector<Shape>& shapes) {
  const double most = std::max<double>(1 << 16, stated_elements(signature));
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const std::optional<Shape>& declared = signature.arguments[i].shape;
    const auto is_drawn = [&](Int d) { return !declared || (*declared)[d] == dynamic_size; };
    if (product_of(shapes[i], is_drawn) > most) return true;
  }
  return false;
}

/// The first attempts give all size arguments one small number. Later ones let each be small, the
/// size of some dimension or next to it, or now and then negative or large.
SizeArguments draw_size_arguments(const Signature& signature, const std::vector<Shape>& shapes,
                                  std::vector<Int> sizes, std::uint64_t seed, Int attempt) {
  std::uint64_t state = mix(~seed, attempt);
  const auto next = [&] { return state = mix(state, 0); };
  for (const Shape& shape : shapes) sizes = joined(sizes, shape);
  sizes.push_back(1);
  const auto any_number = [&]() -> Int {
    const auto small = static_cast<Int>(next() % 8);
    switch (next() % 16) {
      case 0: return -1 - small;
      case 1: return static_cast<Int>(next() % (Int{1} << 16)) - (Int{1} << 15);
      case 2: return pick(sizes, next()) - 1;
      case 3:
      case 4:
      case 5:
      case 6: return pick(sizes, next());
      case 7:
      case 8:
      case 9: return small;
      default: return small / 3;
    }
  };
  SizeArguments numbers;
  for (const Int position : signature.sizes) {
    const DeclaredType& type = signature.arguments[position];
    const Int number = attempt < 3 ? std::array<Int, 3>{1, 2, 0}[attempt] : any_number();
    numbers[position] = static_cast<Int>(type.narrow_bits > 0 ? as_signed(number, type.narrow_bits)
                                                              : wrap(number, type.dtype));
  }
  return numbers;
}

/// The shapes and size arguments of one call.
using Choice = std::pair<std::vector<Shape>, SizeArguments>;

/// Draws choices until some fit. Sizes that must agree seldom do so all at once, so every other
/// choice keeps most of the one that fitted last, or else of one that got furthest.
class InstanceSearch {
 public:
  InstanceSearch(const Function& function, const Signature& signature, std::uint64_t seed)
      : function_(&function),
        signature_(&signature),
        seed_(seed),
        sizes_(function.stated_sizes()) {}

  std::vector<Graph> find(Int most) {
    const Int attempts = std::max<Int>(400, 8 * most);
    // Only a function for which nothing has fitted gets the further ones.
    for (Int attempt = 0; attempt < (graphs_.empty() ? 5 * attempts : attempts); ++attempt) {
      Choice choice = drawn(attempt);
      const bool last_resort = graphs_.empty() && attempt >= attempts / 2;
      if ((!last_resort && is_outsized(*signature_, choice.first)) || !tried_.insert(choice).second)
        continue;
      try_choice(std::move(choice));
      if (std::ssize(graphs_) >= most && (graphs_[0].extensions.empty() || attempt >= 4 * most))
        break;
    }
    if (graphs_.empty())
      throw Unsupported(unsupported_.empty() ? "no drawn sizes fit: " + misfit_ : unsupported_);
    graphs_.resize(std::min<Int>(std::ssize(graphs_), most));
    // The choices break ties, so that the order is the same with every standard library.
    std::ranges::sort(graphs_, {}, [](const Graph& graph) {
      return std::pair(graph.work(), Choice(graph.argument_shapes(), graph.sizes));
    });
    return std::move(graphs_);
  }

 private:
  Choice drawn(Int attempt) const {
    constexpr Int fresh_attempts = 32;
    const std::vector<Shape> shapes = draw_shapes(*signature_, sizes_, seed_, attempt);
    Choice fresh{shapes, draw_size_arguments(*signature_, shapes, sizes_, seed_, attempt)};
    if (attempt < fresh_attempts || attempt % 2 == 0 || !best_) return fresh;
    Choice varied = *best_;
    std::uint64_t state = mix(seed_, ~attempt);
    const auto changes = [&] { return (state = mix(state, 0)) % 3 == 0; };
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      for (Int d = 0; d < std::min(rank(shapes[i]), rank(varied.first[i])); ++d) {
        if (changes()) varied.first[i][d] = shapes[i][d];
      }
    }
    const SizeArguments others =
        draw_size_arguments(*signature_, varied.first, sizes_, seed_, attempt);
    for (auto& [position, number] : varied.second)
      number = changes() ? others.at(position) : number;
    return varied;
  }

  void try_choice(Choice choice) {
    try {
      Graph graph = function_->import(choice.first, choice.second);
      // A size argument may make a tensor of any size.
      if (!choice.second.empty() && !graphs_.empty() &&
          graph.work() > std::max(0x1p20, 4 * graphs_[0].work()))
        return;
      const std::size_t needs = graph.extensions.size();
      if (!graphs_.empty() && needs < graphs_[0].extensions.size()) graphs_.clear();
      if (graphs_.empty() || needs == graphs_[0].extensions.size())
        graphs_.push_back(std::move(graph));
      best_ = std::move(choice);
    } catch (const ShapeError& error) {
      if (!graphs_.empty() || (best_ && line_of(error.what()) < line_of(misfit_))) return;
      if (!best_ || line_of(error.what()) > line_of(misfit_)) misfit_ = error.what();
      best_ = std::move(choice);
    } catch (const Unsupported& error) {
      if (unsupported_.empty()) unsupported_ = error.what();
    } catch (const LimitError& error) {
      if (choice.second.empty()) throw;
      if (misfit_.empty()) misfit_ = error.what();
    }
  }

  /// Of a message that begins with a place in the function's file.
  Int line_of(const std::string& message) const {
    const std::string place = function_->place();
    const std::size_t start = place.rfind(':', place.rfind(':') - 1) + 1;
    return start < message.size() ? std::strtoll(&message[start], nullptr, 10) : 0;
  }

  const Function* function_;
  const Signature* signature_;
  std::uint64_t seed_;
  std::vector<Int> sizes_;
  std::set<Choice> tried_;
  std::vector<Graph> graphs_;
  std::optional<Choice> best_;
  std::string misfit_;
  std::string unsupported_;
};

/// The most telling first: what only the rewrite states may be a tile or a threshold.
std::vector<Int> edge_sizes(const Function& function, const Function& other) {
  constexpr Int largest = 1 << 12;
  const std::vector<Int> own = function.stated_sizes();
  std::vector<Int> stated = joined(other.stated_sizes(), own);
  std::erase_if(stated, [](Int size) { return size < 2 || size > largest; });
  std::ranges::stable_partition(stated,
                                [&](Int size) { return !std::ranges::binary_search(own, size); });
  std::vector<Int> sizes(function.is_upstream() ? 1 : 0, 0);
  for (const Int size : stated) sizes.insert(sizes.end(), {size + 1, size});
  for (const Int size : stated) sizes.insert(sizes.end(), {size - 1, 2 * size + 1, 2 * size});
  return sizes;
}

/// Each dynamic size and size argument of `choice`.
std::vector<Int*> open_sizes(const Signature& signature, Choice& choice) {
  std::vector<Int*> sizes;
  for (std::size_t i = 0; i < choice.first.size(); ++i) {
    const std::optional<Shape>& declared = signature.arguments[i].shape;
    for (Int d = 0; d < rank(choice.first[i]); ++d) {
      if (!declared || (*declared)[d] == dynamic_size) sizes.push_back(&choice.first[i][d]);
    }
  }
  for (auto& [position, number] : choice.second) {
    if (signature.arguments[position].dtype == DType::s64 &&
        signature.arguments[position].narrow_bits == 0)
      sizes.push_back(&number);
  }
  return sizes;
}

/// `choice` with `size` in place of all its open sizes of one value, for each of their values.
std::vector<Choice> with_size(const Signature& signature, Choice choice, Int size) {
  std::set<Int> values;
  for (const Int* const open : open_sizes(signature, choice)) values.insert(*open);
  std::vector<Choice> choices;
  for (const Int value : values) {
    for (Int* const open : open_sizes(signature, choices.emplace_back(choice))) {
      if (*open == value) *open = size;
    }
  }
  return choices;
}

/// `choice` with one size argument at an edge of its type, or where 32 bits end.
std::vector<Choice> with_extremes(const Signature& signature, const Choice& choice) {
  std::vector<Choice> choices;
  for (const auto& [position, number] : choice.second) {
    const DeclaredType& type = signature.arguments[position];
    const int bits = type.narrow_bits > 0 ? type.narrow_bits : bit_width(type.dtype);
    const WideInt half = WideInt{1} << (bits - 1);
    for (const WideInt extreme :
         {-half, half - 1, WideInt{-1}, WideInt{1} << 31, (WideInt{1} << 32) + number})
      choices.emplace_back(choice).second[position] =
          static_cast<Int>(wrap(as_signed(extreme, bits), type.dtype));
  }
  return choices;
}

}  // namespace

std::vector<Graph> edge_instances(const Function& function, const Function& other,
                                  const std::vector<Graph>& fit, Int most) {
  const Signature signature = function.signature();
  std::set<Choice> tried;
  for (const Graph& graph : fit) tried.emplace(graph.argument_shapes(), graph.sizes);
  const Choice largest{fit.back().argument_shapes(), fit.back().sizes};
  const double most_work = std::max(0x1p22, fit.back().work());
  std::vector<Graph> graphs;
  const auto try_all = [&](const std::vector<Choice>& choices) {
    const Int enough = std::ssize(graphs) + most;
    for (const Choice& choice : choices | std::views::take(8 * most)) {
      if (std::ssize(graphs) == enough) return;
      if (is_outsized(signature, choice.first) || !tried.insert(choice).second) continue;
      try {
        Graph graph = function.import(choice.first, choice.second);
        if (graph.extensions.size() <= fit[0].extensions.size() && graph.work() <= most_work)
          graphs.push_back(std::move(graph));
      } catch (const InputError&) {
        continue;
      } catch (const Unsupported&) {
        continue;
      }
    }
  };
  std::vector<Choice> choices;
  for (const Int size : edge_sizes(function, other))
    std::ranges::move(with_size(signature, largest, size), std::back_inserter(choices));
  try_all(choices);
  try_all(with_extremes(signature, largest));
  return graphs;
}

std::vector<Graph> draw_instances(const Function& function, const Signature& signature,
                                  std::uint64_t seed, Int most) {
  if (!signature.is_static()) return InstanceSearch(function, signature, seed).find(most);
  std::vector<Graph> graphs;
  try {
    graphs.push_back(function.import(draw_shapes(signature, {}, seed, 0)));
  } catch (const ShapeError& error) {
    if (!function.is_upstream()) throw;
    throw Unsupported(std::string("its behaviour is undefined: ") + error.what());
  }
  return graphs;
}

}  // namespace tensorcheck
