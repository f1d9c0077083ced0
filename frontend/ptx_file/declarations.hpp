// The syntax of a whole PTX file: its variables, functions and tables. Instructions are left to
// frontend/ptx/syntax.hpp.
#pragma once

#include <array>
#include <map>

#include "frontend/ptx/syntax.hpp"
#include "frontend/ptx_opcode/opcode.hpp"

namespace gpubmc::frontend::ptx_file {

enum class Linkage : uint8_t { Internal, Visible, Weak, External };

struct Variable {
  enum class Space : uint8_t { Global, Constant, Shared, Local, Parameter, Register };
  struct Address {
    std::string symbol;
    uint64_t offset = 0;
  };

  std::string name;
  uint32_t line = 0;
  Space space = Space::Global;
  ptx_opcode::Type type;
  uint64_t size = 0;  // in bytes
  uint64_t alignment = 1;
  bool is_array = false;
  bool is_pointer = false;  // it has `.ptr`
  Linkage linkage = Linkage::Internal;
  bool has_initialiser = false;
  std::vector<uint8_t> bytes;             // the start of the initial value; the rest is zero
  std::map<uint64_t, Address> addresses;  // in the initial value, by their offsets
};

// A `.loc`.
struct Location {
  using Position = std::array<uint64_t, 3>;  // the number of the file, a line and a column
  Position position{};
  std::optional<Position> inlined_at;  // that of an earlier one
  std::string function;                // a label in .debug_str
  std::string comment;                 // in which LLVM lists the calls that were inlined
  uint32_t line = 0;
  size_t first_statement = 0;
};

// A declaration in a body is this statement, whose operand is its position in Function::variables.
inline constexpr std::string_view kDeclaration = ".variable";

struct Function {
  std::string name;
  uint32_t line = 0;
  bool is_kernel = false;
  Linkage linkage = Linkage::Internal;
  bool is_defined = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::map<std::string, std::vector<uint64_t>> directives;  // `.maxntid` and its kin
  std::vector<Variable> variables;
  // The operands of a `call` are a list of results if it has any, the callee, and a list of arguments if it has any.
  // Those of `.branchtargets` begin with its own label.
  std::vector<ptx::Statement> statements;
  std::vector<Location> locations;
};

// Of debug information. The address of a label counts as its offset in its own section, or as 0.
struct Section {
  std::string bytes;
  std::map<std::string, size_t> labels;
};

struct File {
  std::string name;
  std::string target;  // sm_80
  std::vector<Variable> variables;
  std::vector<Function> functions;  // one for each name
  std::map<std::string, std::string> aliases;
  std::map<uint64_t, std::string> sources;  // by the numbers of `.file`
  std::map<std::string, Section> sections;
};

// Throws InputError, with the line and the cause.
File parse(const std::string& name, std::string_view text);

}  // namespace gpubmc::frontend::ptx_file
