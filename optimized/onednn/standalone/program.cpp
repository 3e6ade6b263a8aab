#include "optimized/onednn/standalone/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <map>
#include <utility>

#include "optimized/onednn/contract.h"
#include "optimized/onednn/names.h"
#include "optimized/onednn/standalone/call.h"
#include "optimized/onednn/standalone/partition.h"
#include "standalone_prelude.h"
#include "support/text.h"

namespace tensorcheck::onednn {
namespace {

constexpr Int most_elements = 1 << 19;

std::string slot_text(const Slot& slot) {
  if (slot.post_op)
    return fmt::format("DNNL_ARG_ATTR_MULTIPLE_POST_OP({}) | DNNL_ARG_{}", *slot.post_op,
                       slot.name);
  return slot.name == "MULTIPLE_SRC" ? fmt::format("(DNNL_ARG_MULTIPLE_SRC + {})", slot.index)
                                     : "DNNL_ARG_" + slot.name;
}

/// A braced list of doubles: one of them when all are the same.
std::string list_text(std::vector<double> values) {
  if (std::ranges::adjacent_find(values, std::not_equal_to()) == values.end()) values.resize(1);
  std::string text;
  std::size_t line_start = 0;
  for (const double value : values) {
    if (!text.empty()) text += text.size() - line_start > 80 ? ",\n      " : ", ";
    line_start = text.ends_with("      ") ? text.size() : line_start;
    const std::string number = std::isnan(value) ? "NAN" : number_text(value);
    // An integer literal would lose the sign of a zero, and may not fit.
    const bool needs_point =
        (number == "-0" || number.size() > 9) && number.find_first_of(".e") == std::string::npos;
    text += needs_point ? number + ".0" : number;
  }
  return "{" + text + "}";
}

std::string string_literal(std::string text) {
  std::erase_if(text,
                [](unsigned char c) { return c == '"' || c == '\\' || std::isprint(c) == 0; });
  return '"' + text + '"';
}

/// Each call of the program has buffers of its own, so it would pass where the fault needs what an
/// earlier call has left in them.
std::string addresses_text(const FailingCall& test) {
  const std::vector<PlannedCall> calls = test.execution.planned_calls();
  if (test.after_other_cases || !std::ranges::all_of(calls, &PlannedCall::judged) ||
      std::ranges::adjacent_find(calls, {}, &PlannedCall::addresses) != calls.end()) {
    throw Unsupported("it may need earlier calls");
  }
  std::vector<std::string> texts;
  texts.reserve(calls.size());
  for (const PlannedCall& call : calls) {
    texts.push_back(fmt::format("{{Flush::{}, {{{}}}}}", name(call.addresses.flush),
                                fmt::join(call.addresses.offsets, ", ")));
  }
  return join(texts, ", ");
}

class Program {
 public:
  explicit Program(const FailingCall& test)
      : test_(test),
        problem_(test.problem.primitive()),
        arguments_(problem_.arguments()),
        tensors_(describe(problem_)),
        major_(std::stoi(test.version)) {}

  std::string text() {
    configure(test_.implementation);
    line("engine cpu(engine::kind::cpu, 0);");
    line("stream queue(cpu);");
    for (std::size_t i = 0; i < arguments_.size(); ++i) describe_tensor(i);
    const bool is_partition = family_of(problem_) == Family::attention;
    is_partition ? run_partition() : run_primitives();
    line("return finish();");
    return fmt::format(
        "// {}\n//\n// Build: c++ -std=c++17 THIS_FILE -ldnnl -ldl\n// The case is in main(), at "
        "the end.\n\n{}{}\nint main() try {{\n{}}} catch (const error &refusal) {{\n"
        "  return finish_after(refusal);\n}}\n",
        join(split(printable(test_.description), '\n'), "\n// "),
        is_partition ? "#include <oneapi/dnnl/dnnl_graph.hpp>\n" : "", standalone_prelude, body_);
  }

 private:
  void run_primitives() {
    attributes();
    lines(descriptor_statements(problem_, major_));
    // Two implementations may share a name. These three primitives offer only their first.
    const Family family = family_of(problem_);
    const bool iterable =
        family != Family::reorder && family != Family::concat && family != Family::sum;
    line("do {{");
    indent_ += "  ";
    line("if (!is_wanted(pd.impl_info_str())) continue;");
    in_each_call([&] { run(); });
    indent_.resize(indent_.size() - 2);
    line("}} while ({});", iterable ? "pd.next_impl()" : "false");
  }

  void run_partition() {
    const SdpaGraph graph = sdpa_graph(problem_);
    lines(partition_statements(graph));
    line("++runs;");
    in_each_call([&] {
      const std::vector<Tensor> inputs = test_.inputs();
      for (std::size_t i = 0; i < arguments_.size(); ++i) allocate(i, inputs[i]);
      std::map<Int, std::string> variables;
      for (Int id = 0; id < std::ssize(graph.tensors); ++id) {
        const auto& [type, strides, argument, values] = graph.tensors[id];
        if (argument) variables[id] = arguments_[*argument].name;
        if (values.empty()) continue;
        variables[id] = fmt::format("constant{}", id);
        line(
            "Tensor {0} = tensor(\"{0}\", dt::{1}, {2}, memory::desc({2}, dt::{1}, {3}), cpu, "
            "false);",
            variables[id], type.dtype == DType::boolean ? "u8" : name(type.dtype),
            dims_text(type.shape), dims_text(strides));
        line("fill({}, {});", variables[id], list_text(values));
      }
      lines(execution_statements(graph, variables));
    });
  }

  /// `execute` writes the statements that make the buffers and start the call.
  void in_each_call(const std::function<void()>& execute) {
    line("for (const Addresses &call : std::vector<Addresses>{{{}}}) {{", addresses_text(test_));
    indent_ += "  ";
    line("addresses = call;");
    execute();
    line("queue.wait();");
    const std::vector<BoundTensor> expected = test_.expected();
    for (std::size_t i = 0; i < arguments_.size(); ++i) compare(i, expected[i]);
    indent_.resize(indent_.size() - 2);
    line("}}");
  }

  void configure(const std::string& implementation) {
    const std::string& isa = test_.execution.isa;
    // A case at the CPU's best instruction set has run without a cap, and one at AVX-512 would
    // hide the kernels for the extensions of AVX2.
    const bool capped = !isa.starts_with("avx512") || !matches("*avx2_vnni*", implementation);
    std::string cap = capped ? isa : "";
    for (char& letter : cap) letter = static_cast<char>(std::toupper(letter));
    line("configure({}, {}, {});", string_literal(cap), test_.execution.threads,
         string_literal(implementation));
    if (capped && std::ranges::count(known_isas(), isa, &Isa::name) > 0)
      line("require_isa(cpu_isa::{});", isa);
  }

  void run() {
    line("std::unordered_map<int, memory> args;");
    const std::vector<Tensor> inputs = test_.inputs();
    // The buffers take their offsets in turn, so they come in the order in which a worker has them.
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (!is_staged(i) && is_reordered_by_worker(i)) {
        line("++addresses.used;");
      } else if (!is_shared_output(i)) {
        allocate(i, inputs[i]);
      }
    }
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (is_staged(i)) {
        line("args[{}] = reordered(weights, pd.weights_desc(), cpu, queue);", slot(i));
      } else if (is_reordered_by_worker(i) || is_shared_output(i)) {
        allocate(i, inputs[i]);
      }
    }
    runtime_values();
    line("args[DNNL_ARG_SCRATCHPAD] = guarded(pd.scratchpad_desc(), cpu);");
    line(
        "if (pd.workspace_desc().get_size() != 0) args[DNNL_ARG_WORKSPACE] = "
        "guarded(pd.workspace_desc(), cpu);");
    if (problem_.is_backward() && !problem_.is_product()) fill_workspace();
    line("primitive(pd.get()).execute(queue, args);");
  }

  void fill_workspace() {
    line("if (args.count(DNNL_ARG_WORKSPACE) != 0) {{");
    line("  auto earlier = args;");
    line("  earlier[DNNL_ARG_DST] = guarded(forward.dst_desc(), cpu);");
    line("  earlier[DNNL_ARG_SCRATCHPAD] = guarded(forward.scratchpad_desc(), cpu);");
    line("  primitive(forward.get()).execute(queue, earlier);");
    line("}}");
  }

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    body_ += indent_ + fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }

  void lines(const Words& statements) {
    for (const std::string& statement : statements) line("{}", statement);
  }

  std::string slot(std::size_t i) const { return slot_text(slot_of(problem_, arguments_[i])); }
  bool is_shared_input(std::size_t i) const {
    return problem_.in_place && std::cmp_equal(problem_.shared_arguments()->input, i);
  }
  bool is_shared_output(std::size_t i) const {
    return problem_.in_place && std::cmp_equal(problem_.shared_arguments()->output, i);
  }
  /// The weights of an 8-bit product may carry a compensation that only a reorder can compute.
  bool is_staged(std::size_t i) const {
    return i == 1 && tensors_[i].layout.any && problem_.is_integer_product() &&
           is_8bit(tensors_[i].dtype);
  }

  /// So are grouped weights, whose shape the library has another form of.
  bool is_reordered_by_worker(std::size_t i) const {
    return tensors_[i].layout.any && tensors_[i].shape != arguments_[i].type.shape;
  }

  void describe_tensor(std::size_t i) {
    const auto& [dtype, shape, layout, runtime_dims] = tensors_[i];
    if (runtime_dims != 0) throw Unsupported("it has run-time sizes");
    // Only the blocks of channels are sure to have an enumerator.
    const bool usual = layout.blocks.size() == 1 && layout.blocks[0].dimension == 1 &&
                       layout.order.empty() && rank(shape) > 2 && rank(shape) < 6 &&
                       16 % layout.blocks[0].size == 0 && layout.blocks[0].size > 2;
    if (!layout.blocks.empty() && !usual && major_ > 2) {
      line("const memory::desc {}_md = blocked({}, dt::{}, \"{}\");", arguments_[i].name,
           dims_text(shape), name(dtype), layout.tag(rank(shape)));
      return;
    }
    const bool tagged = layout.any || !layout.blocks.empty();
    line("const memory::desc {}_md({}, dt::{}, {});", arguments_[i].name, dims_text(shape),
         name(dtype),
         tagged ? "tag::" + layout.tag(rank(shape)) : dims_text(layout.place(shape).strides));
  }

  void attributes() {
    line("post_ops steps;");
    for (std::size_t k = 0; k < problem_.post_ops.size() && !has_relu_flag(problem_); ++k) {
      std::visit(Overloaded{[&](const SumPostOp& sum) {
                              line("steps.append_sum({}, {}{});", float_text(sum.scale),
                                   sum.zero_point, sum.dtype ? ", dt::" + name(*sum.dtype) : "");
                            },
                            [&](const Unary& op) {
                              line("steps.append_eltwise({}algorithm::{}, {}, {});",
                                   major_ == 2 ? "1, " : "", algorithm_name(op),
                                   float_text(op.alpha), float_text(op.beta));
                            },
                            [&](const BinaryPostOp& op) {
                              if (op.function == BinaryFunction::prelu)
                                return line("steps.append_prelu({});", op.mask);
                              line("steps.append_binary(algorithm::{}, post{}_md);",
                                   algorithm_name(op.function), k);
                            }},
                 problem_.post_ops[k]);
    }
    line("primitive_attr attr;");
    line("attr.set_scratchpad_mode(scratchpad_mode::user);");
    line("attr.set_post_ops(steps);");
    modes();
    for (const Quantization& entry : quantization_of(problem_, major_)) {
      const auto& [zero_points, where, mask, values, groups, on_host] = entry;
      if (!entry.is_plain()) {
        line("attr.set_{}({}, {}, {}, dt::{}{});", zero_points ? "zero_points" : "scales",
             slot_text(where), mask, dims_text(groups), name(values.dtype()),
             on_host ? ", true" : "");
      } else if (major_ > 2) {
        line("attr.set_{}_mask({}, {});", zero_points ? "zero_points" : "scales", slot_text(where),
             mask);
      } else if (zero_points) {
        line("attr.set_zero_points({}, {}, {{DNNL_RUNTIME_S32_VAL}});", slot_text(where), mask);
      } else {
        line("attr.set_{}{}, {});",
             where.name.empty() ? "output_scales(" : "scales(" + slot_text(where) + ", ", mask,
             floats_text(values.values()));
      }
    }
  }

  void modes() {
    const Modes& modes = problem_.modes;
    if (modes.float_math != FloatMath::strict || modes.converts_integers) {
      line("attr.set_fpmath_mode(fpmath_mode::{}{});", name(modes.float_math),
           modes.converts_integers ? ", true" : "");
    }
    if (modes.sums != SumType::strict)
      line("attr.set_accumulation_mode(accumulation_mode::{});", name(modes.sums));
    if (modes.rounds_stochastically) {
      line("attr.set_rounding_mode({}, rounding_mode::stochastic);",
           slot_text(rounded_slot(problem_)));
    }
  }

  void allocate(std::size_t i, const Tensor& input) {
    const PrimitiveArgument& argument = arguments_[i];
    const auto& [dtype, shape, layout, runtime_dims] = tensors_[i];
    if (is_shared_output(i)) {
      line("Tensor &{} = {};", argument.name, arguments_[problem_.shared_arguments()->input].name);
    } else {
      const std::string desc =
          is_staged(i) ? fmt::format("memory::desc({}, dt::{}, {})", dims_text(shape), name(dtype),
                                     dims_text(row_major_strides(shape)))
          : layout.any ? fmt::format("pd.query_md(query::exec_arg_md, {})", slot(i))
                       : argument.name + "_md";
      line("Tensor {0} = tensor(\"{0}\", dt::{1}, {2}, {3}, cpu, {4});", argument.name, name(dtype),
           dims_text(shape), desc, argument.written || is_shared_input(i));
      if (argument.read) line("fill({}, {});", argument.name, list_text(input.values()));
      line("remember({});", argument.name);
    }
    if (!is_staged(i) && !problem_.is_composite())
      line("args[{}] = {}.mem;", slot(i), argument.name);
  }

  void define_values(const std::string& variable, const Tensor& values) {
    line("Tensor {0} = row(\"{0}\", dt::{1}, {2}, cpu);", variable, name(values.dtype()),
         values.size());
    line("fill({}, {});", variable, list_text(values.values()));
  }

  void runtime_values() {
    Int number = 0;
    for (const Quantization& entry : quantization_of(problem_, major_)) {
      if (major_ == 2 && !entry.zero_points) continue;
      const std::string variable =
          fmt::format("{}{}", entry.zero_points ? "zero_points" : "scales", number++);
      define_values(variable, entry.values);
      const DType dtype = entry.values.dtype();
      line("args[DNNL_ARG_ATTR_{} | {}] = {};", entry.zero_points ? "ZERO_POINTS" : "SCALES",
           slot_text(entry.slot),
           entry.on_host
               ? fmt::format("memory(memory::desc::host_scalar(dt::{}), *(uint{}_t *){}.data())",
                             name(dtype), 8 * byte_size(dtype), variable)
               : variable + ".mem");
    }
    if (!problem_.modes.rounds_stochastically) return;
    define_values("seed", Tensor({DType::s32, {1}}, {1}));
    line("args[DNNL_ARG_ATTR_ROUNDING_SEED] = seed.mem;");
  }

  void compare(std::size_t i, const BoundTensor& expected) {
    if (!arguments_[i].written) {
      if (!is_shared_input(i)) line("expect_unchanged({});", arguments_[i].name);
      return;
    }
    std::vector<double> low;
    std::vector<double> high;
    for (const Bound& bound : expected.elements) {
      low.push_back(bound.nan ? -infinity : bound.low + 0.0);
      high.push_back(bound.nan ? infinity : bound.high + 0.0);
    }
    line("expect({},\n      {},\n      {});", arguments_[i].name, list_text(low), list_text(high));
  }

  const FailingCall& test_;
  const Primitive& problem_;
  std::vector<PrimitiveArgument> arguments_;
  std::vector<Description> tensors_;
  int major_;
  std::string body_;
  std::string indent_ = "  ";
};

}  // namespace

std::string standalone_program(const FailingCall& call) {
  for (const Argument& argument : call.problem.arguments()) {
    if (element_count(argument.type.shape) > most_elements)
      throw Unsupported("too large to spell out");
  }
  return Program(call).text();
}

}  // namespace tensorcheck::onednn
