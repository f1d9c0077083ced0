// What can be told of a declaration from its tokens, once macros are expanded. Clang cannot be asked, since these are
// the declarations that it rejects. Where the tokens leave it open, a declaration has more names and more effects.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "frontend/outline.hpp"

namespace gpubmc::frontend {

// The one name of all overloaded operators.
inline constexpr std::string_view kOperator = "operator";

struct Declaration {
  enum class Kind : uint8_t {
    Variable,
    Function,
    Type,   // a class or an enumeration, perhaps with variables
    Alias,  // typedef and using
    Inert,  // an assertion or an explicit instantiation, which cannot change what other code means
    Macro,  // the use of one that is not defined, which may declare anything
  };
  struct Body {
    std::vector<std::string_view> tokens;
    bool is_seen_by_callers = false;  // as their constant or as their type
    std::optional<size_t> doubt;
  };

  std::string_view file;
  size_t line = 0;
  bool is_library = false;
  std::vector<std::string_view> namespaces;  // round one of the user's, from the outermost
  std::vector<std::string_view> head;        // all its tokens outside the bodies of functions
  std::vector<Body> bodies;                  // left out for a library's
  std::optional<size_t> doubt;               // a conditional that may go the other way decides something in the head
  bool has_doubtful_macro = false;           // in the head

  // Set by classify().
  Kind kind = Kind::Variable;
  std::vector<std::string_view> names;  // with the classes and namespaces that qualify them

  bool has(std::string_view token) const;  // in the head
  // No kernel can call it.
  bool is_host_function() const;
  // Whether it may run the user's code before `main` or after it.
  bool may_run_unasked(const std::set<std::string_view>& user_names) const;
};

void classify(Declaration& declaration);

// `head` ends with the opening brace of a function.
bool callers_see_body(const std::vector<std::string_view>& head);

}  // namespace gpubmc::frontend
