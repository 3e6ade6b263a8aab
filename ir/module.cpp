#include "ir/module.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/AsmParser/AsmParserState.h>
#include <mlir/IR/AsmState.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/Diagnostics.h>
#include <mlir/IR/SymbolTable.h>
#include <mlir/IR/Verifier.h>

#include "ir/dialect.h"
#include "ir/import.h"
#include "ir/open_dialect.h"
#include "ir/unread.h"

namespace tensorcheck {
namespace {

/// A context grows with the text that it has read, so it is replaced after this much.
constexpr std::size_t context_lifetime_bytes = std::size_t{2} << 20;

std::shared_ptr<mlir::MLIRContext> new_context() {
  auto context = std::make_shared<mlir::MLIRContext>(mlir::MLIRContext::Threading::DISABLED);
  context->printOpOnDiagnostic(false);
  load_dialects(*context);
  return context;
}

std::shared_ptr<mlir::MLIRContext> context_for(const Source& source) {
  // Resources live in the context under their names, which two programs may both use.
  if (source.text.find("dense_resource") != std::string::npos) return new_context();
  thread_local std::shared_ptr<mlir::MLIRContext> context;
  thread_local std::size_t bytes_read = 0;
  if (!context || bytes_read > context_lifetime_bytes) {
    context = new_context();
    bytes_read = 0;
  }
  bytes_read += source.text.size();
  return context;
}

/// A `loc(...)` in the text points into some other file; messages are about this one.
void restore_locations(const mlir::AsmParserState& state, llvm::SourceMgr& buffers,
                       const std::string& file) {
  for (const auto& definition : state.getOpDefs()) {
    const auto [line, column] = buffers.getLineAndColumn(definition.loc.Start);
    definition.op->setLoc(
        mlir::FileLineColLoc::get(definition.op->getContext(), file, line, column));
  }
}

/// Later releases of MLIR write a byte for each i1 of a hexadecimal constant, where this one reads
/// a bit. Spaces take the place of what is saved, so that columns stay.
void pack_booleans(std::string& text) {
  constexpr std::string_view opening = "dense<\"0x";
  for (std::size_t at = 0; (at = text.find(opening, at)) != std::string::npos;) {
    at += opening.size();
    const llvm::StringRef digits = llvm::StringRef(text).slice(at, text.find('"', at));
    llvm::StringRef type = llvm::StringRef(text).substr(at + digits.size());
    if (!type.consume_front("\"> : tensor<")) continue;
    std::size_t count = 1;
    for (std::size_t size = 0; !type.consumeInteger(10, size) && type.consume_front("x");)
      count *= size;
    if (!type.starts_with("i1>") || count < 2 || digits.size() / 2 != count ||
        !llvm::all_of(digits, llvm::isHexDigit))
      continue;
    std::vector<std::uint8_t> bits((count + 7) / 8);
    for (std::size_t i = 0; i < count; ++i)
      bits[i / 8] |= (digits.substr(2 * i, 2) == "00" ? 0 : 1) << (i % 8);
    std::string packed = llvm::toHex(bits) + '"';
    packed.resize(digits.size() + 1, ' ');
    text.replace(at, packed.size(), packed);
  }
}

bool parse_into(mlir::Block& block, const Source& source, mlir::MLIRContext& context) {
  // Empty lines in front give every location its line in the whole file.
  std::string text = std::string(source.first_line - 1, '\n') + source.text;
  pack_booleans(text);
  llvm::SourceMgr buffers;
  buffers.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, source.file), {});
  const mlir::ParserConfig config(&context, /*verifyAfterParse=*/false);
  if (text.find("loc(") == std::string::npos) {
    return mlir::succeeded(mlir::parseAsmSourceFile(buffers, &block, config));
  }
  mlir::AsmParserState state;
  if (mlir::failed(mlir::parseAsmSourceFile(buffers, &block, config, &state))) return false;
  restore_locations(state, buffers, source.file);
  return true;
}

mlir::Operation* as_module(mlir::Block& block, mlir::Location start) {
  if (llvm::hasSingleElement(block) && mlir::isa<mlir::ModuleOp>(block.front())) {
    mlir::Operation* const module = &block.front();
    module->remove();
    return module;
  }
  auto module = mlir::ModuleOp::create(start);
  module.getBody()->getOperations().splice(module.getBody()->end(), block.getOperations());
  return module;
}

/// MLIR lets a value be used before its definition in a module and in the regions of an operation
/// that it does not know. Nothing that we read may do so.
void check_definition_order(mlir::Operation* op) {
  for (const mlir::Value operand : op->getOperands()) {
    mlir::Operation* const producer = operand.getDefiningOp();
    if (producer == nullptr) continue;
    mlir::Operation* const user = producer->getBlock()->findAncestorOpInBlock(*op);
    if (user != nullptr && !producer->isBeforeInBlock(user)) {
      fail_at(op, "an operand is used before its definition");
    }
  }
}

/// The verifier of tensor.concat indexes with a dimension that it has not checked for a sign.
bool is_safe_to_verify(mlir::Operation* root) {
  const auto check = [](mlir::Operation* op) -> mlir::WalkResult {
    const auto dim =
        name_of(op) == "tensor.concat" ? op->getAttrOfType<mlir::IntegerAttr>("dim") : nullptr;
    if (dim && dim.getValue().isNegative()) return op->emitOpError("has a negative dimension");
    return mlir::WalkResult::advance();
  };
  return !root->walk(check).wasInterrupted();
}

void declare_if_unread(mlir::Operation* op) {
  if (!unread_error(op)) return;
  op->getRegion(0).getBlocks().clear();
  mlir::SymbolTable::setSymbolVisibility(op, mlir::SymbolTable::Visibility::Private);
}

}  // namespace

void Module::Erase::operator()(mlir::Operation* op) const { op->erase(); }

Module::Module(const Source& source, Unread unread) : context_(context_for(source)) {
  if (is_bytecode(source.text))
    throw Unsupported(source.file + " is MLIR bytecode, and tensorcheck reads only text");
  check_safe_to_parse(source);
  std::optional<Source> rest;
  for (std::string error = parse(source); !error.empty(); error = parse(*rest)) {
    const bool may_skip =
        unread == Unread::any || (unread == Unread::foreign && is_foreign_syntax(error, true));
    rest = may_skip ? without_unread_part(rest ? *rest : source, error) : std::nullopt;
    if (!rest) throw InputError(error);
    has_unread_ = true;
  }
  root()->walk([](mlir::Operation* op) {
    check_definition_order(op);
    const Dialect* const dialect = find_dialect(name_of(op));
    if (dialect != nullptr && dialect->syntax.normalize != nullptr) dialect->syntax.normalize(op);
  });
}

std::string Module::parse(const Source& source) {
  root_.reset();
  const mlir::Location start =
      mlir::FileLineColLoc::get(context_.get(), source.file, source.first_line, 1);
  std::string error;
  const mlir::ScopedDiagnosticHandler handler(context_.get(), [&](mlir::Diagnostic& diagnostic) {
    if (error.empty() && diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error) {
      const auto place = diagnostic.getLocation()->findInstanceOf<mlir::FileLineColLoc>();
      error = location_text(place ? mlir::Location(place) : start) + ": " + diagnostic.str();
    }
  });
  mlir::Block block;
  if (parse_into(block, source, *context_)) root_.reset(as_module(block, start));
  if (root_ && is_safe_to_verify(root()) && mlir::succeeded(mlir::verify(root()))) return "";
  return error.empty() ? location_text(start) + ": this is not valid MLIR" : error;
}

bool Module::uses(const Dialect& dialect) const {
  const auto stop_at_dialect = [&](mlir::Operation* op) {
    return find_dialect(name_of(op)) == &dialect ? mlir::WalkResult::interrupt()
                                                 : mlir::WalkResult::advance();
  };
  return root()->walk(stop_at_dialect).wasInterrupted();
}

bool Module::has_foreign_function(const std::string& name) const {
  if (!foreign_functions_) {
    std::set<std::string>& names = foreign_functions_.emplace();
    root()->walk([&](mlir::Operation* op) {
      const bool foreign = name_of(op).ends_with(".func") && name_of(op) != "func.func";
      const auto symbol = mlir::dyn_cast_if_present<mlir::StringAttr>(attribute(op, "sym_name"));
      if (foreign && symbol) names.insert(symbol.str());
    });
  }
  return foreign_functions_->contains(name);
}

bool Module::has_loose_operations() const {
  const auto stop_at_operands = [](mlir::Operation* op) {
    if (name_of(op) == "func.func") return mlir::WalkResult::skip();
    return op->getNumOperands() > 0 ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return root()->walk<mlir::WalkOrder::PreOrder>(stop_at_operands).wasInterrupted();
}

std::string Module::print(bool generic) const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  mlir::OpPrintingFlags flags;
  flags.assumeVerified();
  if (generic || has_unread_) {
    const std::unique_ptr<mlir::Operation, Erase> copy(root()->clone());
    copy->walk(declare_if_unread);
    for (const Dialect& dialect : dialects()) {
      if (generic && dialect.syntax.prepare_generic != nullptr)
        dialect.syntax.prepare_generic(copy.get());
    }
    copy->print(stream, flags.printGenericOpForm(generic));
  } else {
    root()->print(stream, flags);
  }
  if (!text.ends_with('\n')) text += '\n';
  return text;
}

}  // namespace tensorcheck
