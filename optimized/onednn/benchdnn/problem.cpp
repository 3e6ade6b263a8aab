// One parser for each of benchdnn's drivers.

#include <algorithm>

#include "optimized/onednn/benchdnn/builder.h"
#include "optimized/onednn/benchdnn/descriptor.h"
#include "optimized/onednn/names.h"
#include "support/text.h"

namespace tensorcheck::benchdnn {
namespace {

/// The enumerator whose oneDNN name ends in `word`, or is it.
template <class Enum>
Enum parse_algorithm(const std::string& word) {
  for (const Enum value : every<Enum>()) {
    const std::string full = onednn::algorithm_name(value);
    if (word == full || word == full.substr(full.find('_') + 1)) return value;
  }
  throw InputError("unknown algorithm '" + word + "'");
}

class Parser : public ProblemBuilder {
 public:
  using ProblemBuilder::ProblemBuilder;

  Problem parse() {
    // Under this option the shapes and the tags follow other rules.
    if (!options_.take("grouped").empty()) throw Unsupported("grouped tensors");
    parse_driver();
    take_attributes(options_, problem_);
    if (!problem_.is_product() && matches("true|1", options_.take("inplace"))) {
      TensorSpec& result = problem_.results[0];
      if (result.layout.any) result.layout = problem_.operands[0].layout;
      if (result.type() != problem_.operands[0].type() ||
          result.layout != problem_.operands[0].layout || problem_.has_sum_post_op()) {
        throw Unsupported("working in place with a result unlike the source");
      }
      problem_.in_place = true;
    }
    options_.finish();
    problem_.validate();
    return problem_;
  }

 private:
  void parse_driver() {
    switch (options_.driver()) {
      case Family::conv:
      case Family::deconv: return conv();
      case Family::pool: return pool();
      case Family::matmul: return matmul();
      case Family::ip: return inner_product();
      case Family::eltwise: return eltwise();
      case Family::binary:
      case Family::prelu: return binary();
      case Family::softmax: return softmax();
      case Family::bnorm:
      case Family::lnorm:
      case Family::gnorm: return normalization();
      case Family::reduction: return reduction();
      case Family::reorder: return reorder();
      case Family::concat:
      case Family::sum: return join();
      case Family::resampling: return resampling();
    }
  }

  /// `grouped` weights have one more dimension in their tag.
  void product(const Shape& x, const Shape& w, const Shape& bias, bool biased,
               std::optional<Int> grouped = {}) {
    const Words type = types(3);
    add_operand(type[0], x, options_.take("stag", "any"));
    const std::string weights_tag = options_.take("wtag", "any");
    // Releases differ in whether the weights of "g1" have a dimension for the group.
    const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
    if (grouped == 1 && lower(weights_tag).find_first_of("gx") == std::string::npos &&
        std::ranges::find_if_not(weights_tag, is_letter) - weights_tag.begin() == rank(w))
      grouped.reset();
    add_operand(type[1], w, grouped ? "any" : weights_tag);
    if (grouped)
      problem_.operands[1].layout =
          merge_groups(parse_tag(weights_tag, rank(w) + 1), *grouped, rank(w));
    const std::string bias_type = options_.take("bia-dt", options_.take("bia_dt", "undef"));
    if ((biased || bias_type != "undef") && problem_.pass != Pass::backward_data)
      add_operand(bias_type == "undef" ? (type[1] == "f64" ? "f64" : "f32") : bias_type, bias,
                  "abx");
    add_result(type[2], options_.take("dtag", "any"));
    take_strides(2);
  }

  void conv() {
    const Descriptor sizes(text_, "g|mb|ic|oc|[ioksdp][dhw]");
    const bool transposed = options_.driver() == Family::deconv;
    const Int groups = sizes.get("g", 1);
    require(groups > 0 && sizes.get("ic") % groups == 0, "the groups must divide the channels");
    problem_.op = Conv{sizes.window(transposed), groups, transposed};
    // Of those that "auto" may pick, the direct algorithm is the one that every CPU has.
    const std::string algorithm = options_.take("alg", "direct");
    if (matches("*wino|*winograd", algorithm)) throw Unsupported("Winograd convolution");
    if (!matches("*direct|*auto", algorithm))
      throw InputError("unknown algorithm '" + algorithm + "'");
    product(joined({batch(sizes.get("mb", 2)), sizes.get("ic")}, sizes.spatial('i')),
            joined({sizes.get("oc"), sizes.get("ic") / groups}, sizes.spatial('k')),
            {sizes.get("oc")}, direction("fwd_b", "bwd_d|bwd_w|bwd_wb"),
            sizes.has("g") ? std::optional(groups) : std::nullopt);
  }

  void inner_product() {
    const Descriptor sizes(text_, "mb|ic|oc|i[dhw]");
    problem_.op = InnerProduct();
    product(joined({batch(sizes.get("mb", 2)), sizes.get("ic")}, sizes.spatial('i')),
            joined({sizes.get("oc"), sizes.get("ic")}, sizes.spatial('i')), {sizes.get("oc")},
            direction("fwd_b", "bwd_d|bwd_w|bwd_wb"));
  }

  std::vector<Shape> matmul_shapes() const {
    if (!has_matmul_keys(text_)) return shapes(2, 3);
    const Descriptor sizes(text_, "mb|[mnk]");
    const Shape batch = sizes.has("mb") ? Shape{sizes.get("mb")} : Shape();
    return {joined(batch, {sizes.get("m"), sizes.get("k")}),
            joined(batch, {sizes.get("k"), sizes.get("n")})};
  }

  void matmul() {
    const std::vector<Shape> list = matmul_shapes();
    problem_.op = MatMul();
    const Shape result = result_shapes(MatMul(), std::span(list).first(2))[0];
    require(list.size() == 2 || list[2] == result, "the third shape is not that of the product");
    const Int bias_mask = parse_integer(options_.take("bia_mask", "2"));
    product(list[0], list[1], masked(result, bias_mask), false);

    const Words masks = split(options_.take("runtime_dims_masks", "0") + ":0", ':');
    const Int columns = Int{1} << (rank(result) - 1);
    const Int rows = columns / 2;
    const auto stated = [&](std::size_t i) {
      return masks[i].empty() ? 0 : parse_integer(masks[i]) & (2 * columns - 1);
    };
    // Early 2.x has a switch for each size.
    const auto late = [&](const char* key, Int mask) {
      return matches("true|1", options_.take(key)) ? mask : 0;
    };
    const bool late_k = late("runtime_k", 1) != 0;
    const Int late_batch = late("runtime_mb", rows - 1);
    const Int a = stated(0) | late_batch | late("runtime_m", rows) | (late_k ? columns : 0);
    const Int b = stated(1) | late_batch | late("runtime_n", columns) | (late_k ? rows : 0);
    problem_.operands[0].runtime_dims = a;
    problem_.operands[1].runtime_dims = b;
    problem_.results[0].runtime_dims = (a & ~columns) | (b & ~rows);
    if (problem_.has_bias())
      problem_.operands[2].runtime_dims = problem_.results[0].runtime_dims & bias_mask;
  }

  void pool() {
    const Descriptor sizes(text_, "mb|ic|[ioksdp][dhw]");
    const std::string kind = options_.take("alg", "max");
    problem_.op = Pool{kind == "avg_np"  ? PoolKind::average
                       : kind == "avg_p" ? PoolKind::average_padded
                                         : parse_algorithm<PoolKind>(kind),
                       sizes.spatial('k'), sizes.window(false)};
    direction("fwd_d");
    const Words type = types(2);
    add_operand(type[0], joined({batch(sizes.get("mb", 2)), sizes.get("ic")}, sizes.spatial('i')),
                options_.take("tag", "abx"));
    add_result(type[1], "any");
  }

  void eltwise() {
    problem_.op =
        parse_eltwise(options_.take("alg", "relu"), parse_real(options_.take("alpha", "0")),
                      parse_real(options_.take("beta", "0")), problem_.from_result);
    direction("fwd_d", "bwd_d");
    const std::string type = options_.take("dt", "f32");
    const std::string tag = options_.take("tag", "abx");
    add_operand(type, batched_shape(), tag);
    add_result(type, tag);
  }

  void binary() {
    const bool prelu = options_.driver() == Family::prelu;
    const std::string function = prelu ? "prelu" : split(options_.take("alg", "add"), '_').back();
    const std::vector<Shape> list = shapes(2, function == "select" ? 3 : 2);
    const Words type = options_.take_each("sdt", "f32", 2);
    const Words tag = options_.take_each("stag", "abx:any", 2);
    for (const int i : {0, 1}) add_operand(type[i], list[i], tag[i]);
    if (function == "select") {
      problem_.op = Select();
      add_operand("s8", list.size() == 3 ? list[2] : list[0], tag[0]);
    } else {
      problem_.op = Binary{parse_named<BinaryFunction>(function)};
    }
    if (prelu) direction("fwd_d");
    add_result(prelu ? type[0] : options_.take("ddt", "f32"), options_.take("dtag", "any"));
    take_strides(2);
    if (function == "select") problem_.operands[2].layout = problem_.operands[0].layout;
  }

  /// One source and one result, with --sdt, --ddt, --stag and --dtag.
  void convert(const Shape& shape, const char* result_tag) {
    const std::string both = options_.take("dt", "f32");
    add_operand(options_.take("sdt", both), shape,
                options_.take("stag", options_.take("tag", "abx")));
    add_result(options_.take("ddt", both), options_.take("dtag", result_tag));
  }

  void softmax() {
    const std::string kind = options_.take("alg", "softmax");
    if (kind.ends_with("inf_as_zero")) throw Unsupported("the algorithm " + kind);
    if (!matches("softmax|softmax_accurate|logsoftmax|softmax_log", kind))
      throw InputError("unknown algorithm '" + kind + "'");
    problem_.op = Softmax{parse_integer(options_.take("axis", "1")), matches("*log*", kind)};
    direction("fwd_d");
    convert(batched_shape(), "any");
  }

  void normalization() {
    const Family driver = options_.driver();
    direction("fwd_d");
    const std::string flags = options_.take("flags");
    if (flags.find_first_not_of("gchsram") != std::string::npos)
      throw InputError("unknown flags '" + flags + "'");
    if (matches("*a*", flags)) throw Unsupported("the flag A");
    Normalization norm{.statistics = matches("*g*", flags)             ? Statistics::given
                                     : problem_.pass == Pass::training ? Statistics::returned
                                                                       : Statistics::internal,
                       .scale = matches("*[cs]*", flags),
                       .shift = matches("*[hs]*", flags),
                       .rms = matches("*m*", flags),
                       .fuses_relu = matches("*r*", flags)};
    if (norm.fuses_relu) problem_.post_ops.emplace_back(Unary());
    Shape shape;
    if (driver == Family::lnorm) {
      norm.kind = NormKind::layer;
      norm.epsilon = static_cast<float>(parse_real(options_.take("eps", "0.0625")));
      shape = shapes(1, 1)[0];
    } else {
      const Descriptor sizes(text_,
                             driver == Family::gnorm ? "g|mb|ic|i[dhw]|eps" : "mb|ic|i[dhw]|eps");
      norm.kind = driver == Family::gnorm ? NormKind::group : NormKind::batch;
      norm.epsilon = sizes.epsilon();
      norm.groups = sizes.get("g", 1);
      shape = joined({batch(sizes.get("mb", 2)), sizes.get("ic")}, sizes.spatial('i'));
    }
    require(rank(shape) >= 2, "a normalization needs an input of rank 2 or more");
    problem_.op = norm;
    const Words type = types(2);
    const Words tag = split(options_.take("tag", "abx") + ":any", ':');
    const std::string parameter_type = options_.take("ss_dt", "f32");
    if (parameter_type != "f32" && (norm.scale || norm.shift))
      throw Unsupported("a scale or shift that is not f32");
    const std::string statistics_tag = options_.take("stat_tag", "any");
    const Layout statistics = matches("any|undef", statistics_tag)
                                  ? Layout()
                                  : parse_tag(statistics_tag, rank(norm.statistics_shape(shape)));
    for (const Shape& operand : norm.operand_shapes(shape)) {
      const Int i = std::ssize(problem_.operands);
      add_operand(i == 0 ? type[0] : "f32", operand, i == 0 ? tag[0] : "abx");
      if (i >= norm.mean_operand()) problem_.operands[i].layout = statistics;
    }
    add_result(type[1], tag[1]);
    for (TensorSpec& result : std::span(problem_.results).subspan(1)) result.layout = statistics;
    take_strides(1);
  }

  void reduction() {
    const std::vector<Shape> list = shapes(2, 2);
    require(rank(list[0]) == rank(list[1]), "the two shapes must have one rank");
    Reduce op{.kind = parse_algorithm<ReduceKind>(options_.take("alg", "sum")),
              .p = static_cast<float>(parse_real(options_.take("p", "1"))),
              .epsilon = static_cast<float>(parse_real(options_.take("eps", "0")))};
    for (Int d = 0; d < rank(list[0]); ++d) {
      require(list[1][d] == 1 || list[1][d] == list[0][d],
              "each size of the result must be 1 or that of the source");
      if (list[1][d] != list[0][d]) op.axes.push_back(d);
    }
    problem_.op = op;
    convert(list[0], "any");
  }

  void reorder() {
    problem_.op = Cast();
    convert(shapes(1, 1)[0], "abx");
    take_strides(1);
    const Int late =
        parse_integer(options_.take("runtime-dim-mask", options_.take("runtime_dim_mask", "0")));
    TensorSpec& source = problem_.operands[0];
    source.runtime_dims = problem_.results[0].runtime_dims =
        late & ((Int{1} << rank(source.shape)) - 1);
  }

  void join() {
    const bool sum = options_.driver() == Family::sum;
    std::vector<Shape> list = sum ? shapes(1, 1) : shapes(1, text_.size());
    const Words type = sum ? split(options_.take("sdt", "f32:f32"), ':')
                           : options_.take_each("sdt", "f32", list.size());
    list.resize(type.size(), list[0]);
    const Words tag = options_.take_each("stag", "abx", type.size());
    for (std::size_t i = 0; i < type.size(); ++i) add_operand(type[i], list[i], tag[i]);
    if (sum) {
      WeightedSum op;
      for (const std::string& weight : options_.take_each("scales", "1", type.size()))
        op.weights.push_back(static_cast<float>(parse_real(weight)));
      problem_.op = op;
    } else {
      problem_.op = Concat{parse_integer(options_.take("axis", "1"))};
    }
    add_result(options_.take("ddt", "f32"), options_.take("dtag", "any"));
  }

  void resampling() {
    const Descriptor sizes(text_, "mb|ic|[io][dhw]");
    problem_.op = Resample{parse_algorithm<Interpolation>(options_.take("alg", "nearest")),
                           sizes.spatial('o')};
    direction("fwd_d");
    convert(joined({batch(sizes.get("mb", 2)), sizes.get("ic")}, sizes.spatial('i')), "any");
  }
};

}  // namespace

Problem parse_problem(const std::string& descriptor, Options options) {
  return Parser(descriptor, std::move(options)).parse();
}

}  // namespace tensorcheck::benchdnn
