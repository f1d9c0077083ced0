#include "frontend/ptx_file/declarations.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <set>

#include "frontend/ptx_file/scanner.hpp"

namespace gpubmc::frontend::ptx_file {
namespace {

using llvm::StringRef;
using ptx::Statement;
using ptx::Term;
using Space = Variable::Space;

constexpr uint64_t kMostBytes = uint64_t{1} << 36;
constexpr uint64_t kMostInitialBytes = uint64_t{1} << 26;
constexpr uint64_t kMostParameterBytes = uint64_t{1} << 15;
constexpr uint64_t kMostAlignment = uint64_t{1} << 24;
constexpr size_t kMostDimensions = 16;
constexpr int kMostNesting = 256;

std::optional<Space> space_named(StringRef word) {
  return llvm::StringSwitch<std::optional<Space>>(word)
      .Case(".global", Space::Global)
      .Case(".const", Space::Constant)
      .Case(".shared", Space::Shared)
      .Case(".local", Space::Local)
      .Case(".param", Space::Parameter)
      .Default(std::nullopt);
}

class Parser : Scanner {
 public:
  Parser(const std::string& name, StringRef text) : Scanner(name, text), file_{.name = name} {}

  File parse() && {
    header();
    while (!at_end()) directive();
    for (const Function& function : file_.functions) {
      for (const Location& location : function.locations) {
        if (file_.sources.contains(location.position[0])) continue;
        fail("no `.file` has the number " + std::to_string(location.position[0]) + "; the file may be cut short",
             location.line);
      }
    }
    return std::move(file_);
  }

 private:
  void header() {
    if (!accept(".version")) expected("`.version`, with which PTX begins");
    number();
    if (!accept(".target")) expected("`.target`");
    do {
      const std::string target = name();
      if (target == "map_f64_to_f32") fail("the target `map_f64_to_f32` is not supported");
      if (target.starts_with("sm_") || target.starts_with("compute_")) file_.target = target;
    } while (accept(','));
    if (!accept(".address_size")) expected("`.address_size 64`");
    if (integer() != 64) fail("only 64-bit addresses are modelled");
  }

  void directive() {
    if (accept(".file")) return source_file();
    if (accept(".section")) return section();
    if (accept(".pragma")) return pragma();
    if (accept(".alias")) {
      std::string& target = file_.aliases[name()];
      expect(',');
      target = name();
      return expect(';');
    }
    const Linkage linkage = accept(".extern")                      ? Linkage::External
                            : accept(".visible")                   ? Linkage::Visible
                            : accept(".weak") || accept(".common") ? Linkage::Weak
                                                                   : Linkage::Internal;
    if (peek() == ".entry" || peek() == ".func") return function(linkage);
    const std::optional<Space> space = space_named(peek());
    if (!space || *space > Space::Shared) expected("a function, or a variable in .global, .const or .shared");
    for (Variable& variable : variables()) {
      variable.linkage = linkage;
      claim(variable.name, variable.line);
      file_.variables.push_back(std::move(variable));
    }
  }

  void claim(const std::string& symbol, uint32_t at) {
    if (!names_.insert(symbol).second) fail("`" + symbol + "` is defined twice", at);
  }

  void pragma() {
    do quoted();
    while (accept(','));
    expect(';');
  }

  void source_file() {
    std::string& path = file_.sources[integer()];
    path = quoted();
    if (sees('"')) path += "/" + quoted();
    while (accept(',')) integer();
  }

  void section() {
    Section& section = file_.sections[word("the name of a section").str()];
    expect('{');
    while (!accept('}')) {
      if (sees_label()) {
        section.labels[name()] = section.bytes.size();
        expect(':');
        continue;
      }
      const std::optional<ptx_opcode::Type> type = ptx_opcode::type_named(peek().substr(1));
      if (!type || type->width > 64) expected("data or `}`");
      word("a type");
      do {
        const uint64_t bits = datum(section);
        for (unsigned at = 0; at < type->width; at += 8) section.bytes += static_cast<char>(bits >> at);
      } while (accept(','));
    }
  }

  uint64_t datum(const Section& section) {
    uint64_t sum = 0;
    for (bool subtracts = accept('-');;) {
      uint64_t part = 0;
      if (sees_number()) {
        part = integer();
      } else if (const auto label = section.labels.find(word("data").str()); label != section.labels.end()) {
        part = label->second;
      }
      sum += subtracts ? -part : part;
      subtracts = accept('-');
      if (!subtracts && !accept('+')) return sum;
    }
  }

  // What comes before the name. None for a texture, a sampler or a surface, so that each use of it is refused.
  std::optional<Variable> qualifiers() {
    Variable variable{.line = line()};
    variable.space = space_named(word("a state space")).value_or(Space::Register);
    uint64_t lanes = 1;
    bool is_opaque = false;
    while (peek().starts_with(".")) {
      const StringRef qualifier = word("a type");
      if (qualifier == ".align") {
        const uint64_t alignment = integer();
        if (!llvm::isPowerOf2_64(alignment) || alignment > kMostAlignment) fail("an alignment must be a power of two");
        if (!variable.is_pointer) variable.alignment = alignment;
      } else if (qualifier == ".attribute") {
        skip_parentheses();
      } else if (qualifier == ".ptr") {
        variable.is_pointer = true;
      } else if (qualifier == ".v2" || qualifier == ".v4") {
        lanes = qualifier.back() - '0';
      } else if (const auto type = ptx_opcode::type_named(qualifier.drop_front())) {
        variable.type = *type;
      } else if (qualifier.ends_with("ref")) {
        is_opaque = true;
      } else if (!variable.is_pointer || qualifier != ".global") {
        fail("`" + qualifier.str() + "` in a declaration is not supported");
      }
    }
    if (is_opaque && variable.space == Space::Global) return std::nullopt;
    if (variable.type.width < (variable.space == Space::Register ? 1 : 8)) expected("the type of a variable");
    variable.is_array = lanes > 1;
    variable.size = llvm::divideCeil(lanes * variable.type.lanes * variable.type.width, 8);
    variable.alignment = std::max(variable.alignment, variable.size);
    return variable;
  }

  void skip_parentheses() {
    expect('(');
    for (int depth = 1; depth > 0;) {
      if (accept('(')) {
        ++depth;
      } else if (accept(')')) {
        --depth;
      } else if (!accept(',')) {
        word("`)`");
      }
    }
  }

  // The name, the dimensions and the initial value.
  Variable declarator(Variable variable) {
    variable.name = name();
    std::vector<uint64_t> extents;
    for (; accept('['); expect(']')) extents.push_back(sees(']') ? 0 : integer());
    if (extents.size() > kMostDimensions) fail("`" + variable.name + "` has too many dimensions");
    // The size of what each pair of braces in the initial value holds, from the innermost.
    std::vector<uint64_t> strides{llvm::divideCeil(variable.type.lanes * variable.type.width, 8)};
    if (variable.is_array) strides.push_back(variable.size);
    for (const uint64_t extent : llvm::reverse(extents))
      strides.push_back(variable.size = llvm::SaturatingMultiply(variable.size, extent));
    variable.is_array = strides.size() > 1;
    if (variable.size > (variable.space == Space::Parameter ? kMostParameterBytes : kMostBytes))
      fail("`" + variable.name + "` is too large");
    variable.has_initialiser = variable.space <= Space::Constant && accept('=');
    if (!variable.has_initialiser) return variable;
    const uint64_t end = initialiser(variable, strides, 0);
    if (variable.size != 0 && end > variable.size) fail("`" + variable.name + "` has too many initial values");
    variable.size = std::max(variable.size, end);
    return variable;
  }

  // Returns the offset after it.
  uint64_t initialiser(Variable& variable, llvm::ArrayRef<uint64_t> strides, uint64_t offset) {
    if (strides.size() == 1 || !accept('{')) return element(variable, strides.front(), offset);
    const uint64_t start = offset;
    do offset = initialiser(variable, strides.drop_back(), offset);
    while (accept(','));
    expect('}');
    return std::max(offset, start + strides.back());
  }

  uint64_t element(Variable& variable, uint64_t size, uint64_t offset) {
    if (offset > kMostInitialBytes) fail("the initial value of `" + variable.name + "` is too large");
    if (offset < variable.bytes.size()) fail("the initial values of `" + variable.name + "` overlap");
    variable.bytes.resize(offset + size);
    const bool is_negative = accept('-');
    if (!is_negative && !sees_number()) {
      if (size != sizeof(uint64_t)) fail("an address needs 64 bits");
      variable.addresses[offset] = address();
      return offset + size;
    }
    const Term value = number();
    // An address that is not aligned is given byte by byte, each under its mask.
    if (accept('(')) {
      const Variable::Address whole = address();
      if (value.bits == UINT8_MAX) variable.addresses[offset] = whole;
      expect(')');
      return offset + size;
    }
    uint64_t bits = is_negative ? -value.bits : value.bits;
    if (variable.type.is_float() && variable.type.width > 16) {
      const double magnitude = value.kind == Term::Kind::Real ? value.real : static_cast<double>(value.bits);
      const double real = is_negative ? -magnitude : magnitude;
      bits = size == 4 ? llvm::bit_cast<uint32_t>(static_cast<float>(real)) : llvm::bit_cast<uint64_t>(real);
      if (size == 4 && value.is_single_pattern) bits = value.bits ^ uint64_t { is_negative } << 31;
    }
    for (uint64_t at = 0; at < std::min(size, sizeof bits); ++at) variable.bytes[offset + at] = bits >> 8 * at;
    return offset + size;
  }

  Variable::Address address() {
    Variable::Address result{name()};
    if (result.symbol == "generic" && accept('(')) {
      result.symbol = name();
      expect(')');
    }
    if (accept('+') || sees('-')) result.offset = accept('-') ? -integer() : integer();
    return result;
  }

  std::vector<Variable> variables() {
    const std::optional<Variable> common = qualifiers();
    std::vector<Variable> all;
    if (!common) {
      statement_text();
      return all;
    }
    do all.push_back(declarator(*common));
    while (accept(','));
    expect(';');
    return all;
  }

  std::vector<Variable> parameters() {
    std::vector<Variable> all;
    if (!accept('(') || accept(')')) return all;
    do {
      if (peek() != ".param" && peek() != ".reg") expected("a parameter");
      if (const std::optional<Variable> common = qualifiers()) all.push_back(declarator(*common));
      if (all.back().space == Space::Register && all.back().is_array) fail("a vector of registers is not supported");
    } while (accept(','));
    expect(')');
    return all;
  }

  void function(Linkage linkage) {
    Function function{.line = line(), .is_kernel = word("") == ".entry", .linkage = linkage};
    if (accept(".attribute")) skip_parentheses();
    if (!function.is_kernel) function.results = parameters();
    function.name = name();
    if (function.name.find("__gpubmc_") != std::string::npos) fail("the name `" + function.name + "` is reserved");
    function.parameters = parameters();
    const auto is_register = [](const Variable& parameter) { return parameter.space == Space::Register; };
    if (function.is_kernel && llvm::any_of(function.parameters, is_register)) fail("a kernel's parameters are .param");
    while (peek().starts_with(".")) tuning(function);
    function.is_defined = !accept(';');
    if (function.is_defined) body(function);
    const auto [known, is_new] = positions_.try_emplace(function.name, file_.functions.size());
    if (is_new) {
      claim(function.name, function.line);
      file_.functions.push_back(std::move(function));
    } else if (function.is_defined) {
      if (file_.functions[known->second].is_defined) claim(function.name, function.line);
      file_.functions[known->second] = std::move(function);
    }
  }

  void tuning(Function& function) {
    if (accept(".pragma")) return pragma();
    if (!llvm::is_contained(
            {".maxntid", ".reqntid", ".minnctapersm", ".maxnctapersm", ".maxnreg", ".noreturn", ".explicitcluster",
             ".reqnctapercluster", ".maxclusterrank", ".abi_preserve", ".abi_preserve_control"},
            peek()))
      expected("the body of `" + function.name + "`");
    std::vector<uint64_t>& values = function.directives[word("").str()];
    for (bool more = sees_number(); more; more = accept(',')) {
      values.push_back(integer());
      if (values.size() > 3 || values.back() > UINT16_MAX) fail("expected at most three sizes below 65536");
    }
  }

  void body(Function& function) {
    expect('{');
    for (int depth = 0; depth > 0 || !accept('}');) {
      const uint32_t at = line();
      if (at_end()) fail("the file ends inside `" + function.name + "`; it may be cut short", at);
      if (depth > kMostNesting) fail("braces are nested too deeply");
      if (accept('{')) {
        function.statements.push_back({.kind = Statement::Kind::Open, .line = at});
        ++depth;
      } else if (accept('}')) {
        function.statements.push_back({.kind = Statement::Kind::Close, .line = at});
        --depth;
      } else if (!accept(';')) {
        statement(function, at);
      }
    }
  }

  void statement(Function& function, uint32_t at) {
    if (accept(".loc")) return location(function, at);
    if (accept(".file")) return source_file();
    if (accept(".pragma")) return pragma();
    if (sees_label()) return labelled(function, at);
    if (!space_named(peek())) {
      if (peek().starts_with(".") && peek() != ".reg") expected("an instruction or `}`");
      function.statements.push_back(instruction(statement_text(), at));
      return;
    }
    for (Variable& variable : variables()) {
      const Term position{.kind = Term::Kind::Integer, .bits = function.variables.size()};
      function.statements.push_back({.spelling = std::string(kDeclaration), .operands = {position}, .line = at});
      function.variables.push_back(std::move(variable));
    }
  }

  void labelled(Function& function, uint32_t at) {
    const std::string label = name();
    expect(':');
    if (accept(".callprototype") || accept(".calltargets")) {
      statement_text();
    } else if (accept(".branchtargets")) {
      function.statements.push_back(instruction(".branchtargets " + label + "," + statement_text(), at));
    } else {
      function.statements.push_back({.kind = Statement::Kind::Label, .spelling = label, .line = at});
    }
  }

  Statement instruction(std::string text, uint32_t at) {
    Statement result;
    try {
      result = ptx::parse_instruction(text);
      if (ptx_opcode::base_name(result.spelling) == "call")
        result = ptx::parse_instruction(with_lists(std::move(text)));
    } catch (const ptx::Refusal&) {
      fail("expected an instruction", at);
    }
    result.line = at;
    return result;
  }

  // The lists of a call in braces, as other instructions have theirs, and without an empty list of arguments.
  static std::string with_lists(std::string call) {
    const auto [before, after] = StringRef(call).rsplit('(');
    if (after.ltrim().starts_with(")")) call = before.rtrim().rtrim(',').str();
    std::ranges::replace(call, '(', '{');
    std::ranges::replace(call, ')', '}');
    return call;
  }

  void location(Function& function, uint32_t at) {
    const auto position = [&] { return Location::Position{integer(), integer(), integer()}; };
    Location result{.position = position(), .line = at, .first_statement = function.statements.size()};
    result.comment = rest_of_line().split("//").second;
    while (accept(',')) {
      if (accept("inlined_at")) {
        result.inlined_at = position();
      } else if (accept("function_name")) {
        result.function = word("a label");
        if (accept('+')) integer();
      } else {
        expected("`function_name` or `inlined_at`");
      }
    }
    function.locations.push_back(std::move(result));
  }

  File file_;
  std::set<std::string> names_;
  std::map<std::string, size_t> positions_;  // of the functions
};

}  // namespace

File parse(const std::string& name, std::string_view text) { return Parser(name, text).parse(); }

}  // namespace gpubmc::frontend::ptx_file
