#include "frontend/changes.hpp"

#include <algorithm>

#include "frontend/clang.hpp"

namespace gpubmc::frontend {
namespace {

using Text = std::string_view;
using Kind = Declaration::Kind;
using Declarations = std::vector<Declaration>;

bool contains(const std::vector<Text>& tokens, Text token) { return std::ranges::count(tokens, token) != 0; }

bool is_stop(const Declaration::Body& body) { return !body.tokens.empty() && body.tokens[0] == "__gpubmc_unsupported"; }

bool is_using_directive(const Declaration& declaration) {
  return declaration.has("using") && declaration.has("namespace");
}

template <class Visit>
void for_each_part(const Declaration& declaration, Visit visit) {
  visit(declaration.head);
  for (const Declaration::Body& body : declaration.bodies) visit(body.tokens);
}

bool mentions(const Declaration& declaration, std::initializer_list<Text> words) {
  bool found = false;
  for_each_part(declaration, [&](const std::vector<Text>& tokens) {
    found = found || std::ranges::find_first_of(tokens, words) != tokens.end();
  });
  return found;
}

// A function that became a stop is the same to its callers until it runs.
bool is_same(const Declaration& original, const Declaration& compiled) {
  return !original.doubt && original.namespaces == compiled.namespaces &&
         std::ranges::equal(original.bodies, compiled.bodies, [](const auto& before, const auto& after) {
           return (!before.doubt && before.tokens == after.tokens) || (is_stop(after) && !after.is_seen_by_callers);
         });
}

// The original's first, since they know the cause.
std::vector<const Declaration*> differences(const Declarations& original, const Declarations& compiled) {
  std::multimap<std::vector<Text>, const Declaration*> unmatched;
  for (const Declaration& declaration : compiled) {
    if (!declaration.is_library) unmatched.emplace(declaration.head, &declaration);
  }
  std::vector<const Declaration*> changed;
  for (const Declaration& declaration : original) {
    if (declaration.is_library) continue;
    const auto [first, last] = unmatched.equal_range(declaration.head);
    const auto twin = std::find_if(first, last, [&](const auto& one) { return is_same(declaration, *one.second); });
    if (twin != last) {
      unmatched.erase(twin);
    } else {
      changed.push_back(&declaration);
    }
  }
  for (const auto& [head, declaration] : unmatched) changed.push_back(declaration);
  return changed;
}

// The names that the checked code may look up, in the text that was compiled.
class Uses {
 public:
  Uses(const Declarations& compiled, const std::set<Text>& user_names, const CheckedCode& code) : code_(code) {
    for (const Declaration& declaration : compiled) {
      for (const Text name : declaration.names)
        (declaration.is_library ? library_ : users_).emplace(name, &declaration);
    }
    for (const std::string& word : code.words) use(word);
    use(kWantedKernel);
    for (const Declaration& declaration : compiled) {
      if (declaration.is_library || declaration.kind == Kind::Inert) continue;
      const bool instantiates = code.kernel_template && mentions(declaration, {*code.kernel_template});
      if (declaration.names.empty() || is_using_directive(declaration) || instantiates ||
          (code.runs_main && declaration.may_run_unasked(user_names)))
        add(declaration);
    }
    close();
  }

  bool is_affected_by(const Declaration& changed, Text name) const {
    if (!can_reach(changed)) return false;
    // Lookup enters a namespace by its name, or from something that is declared in it.
    if (!changed.namespaces.empty() && !names_.contains(changed.namespaces.back()) && !library_.contains(name))
      return false;
    // With no other declaration of the name, its use would not have compiled, unless failure was what it asked about.
    if (names_.contains(name)) return users_.contains(name) || library_.contains(name) || probes_ || is_implicit(name);
    // A library's templates call functions and use specialisations that the user's text never names.
    return has_classes_ && library_.contains(name);
  }

  // A call in an unevaluated operand that fails quietly, since a missing header declares the function.
  std::optional<std::pair<const Declaration*, Text>> quiet_failure(const Inclusions& inclusions) const {
    for (const Declaration* declaration : probing_) {
      for (const Text word : words_before(*declaration, "(")) {
        if (!users_.contains(word) && !library_.contains(word) && inclusions.possible_source_of(word))
          return std::pair(declaration, word);
      }
    }
    return std::nullopt;
  }

 private:
  // Expressions, range-for and structured bindings look these up.
  static constexpr std::array<Text, 6> kImplicit{kOperator, "begin", "end", "get", "tuple_size", "tuple_element"};
  bool is_implicit(Text name) const { return has_classes_ && std::ranges::count(kImplicit, name) != 0; }

  static std::vector<Text> words_before(const Declaration& declaration, Text token) {
    std::vector<Text> words;
    for_each_part(declaration, [&](const std::vector<Text>& tokens) {
      for (size_t at = 1; at < tokens.size(); ++at) {
        if (tokens[at] == token) words.push_back(tokens[at - 1]);
      }
    });
    return words;
  }

  bool can_reach(const Declaration& declaration) const {
    return code_.runs_main || probes_ || !declaration.is_host_function();
  }

  void use(Text name) {
    if (is_identifier(name) && names_.insert(name).second) pending_.push_back(name);
  }

  void add(const Declaration& declaration) {
    if (!added_.insert(&declaration).second) return;
    for (const Text name : declaration.namespaces) use(name);
    for_each_part(declaration, [&](const std::vector<Text>& tokens) {
      for (const Text token : tokens) use(token);
    });
    if (declaration.kind == Kind::Type || mentions(declaration, {"struct", "enum", "union", "new", "delete"}) ||
        std::ranges::any_of(declaration.bodies, [](const auto& body) { return contains(body.tokens, "class"); }))
      has_classes_ = true;
    if (mentions(declaration, {"decltype", "__decltype", "typeof", "__typeof__", "requires"}) ||
        (declaration.has("template") && (declaration.has("sizeof") || declaration.has("noexcept")))) {
      probing_.push_back(&declaration);
      if (!std::exchange(probes_, true)) pending_.assign(names_.begin(), names_.end());
    }
  }

  // Whether a library's name is a class or an enumeration, or is a device function that deals in one.
  bool involves_class(Text name, bool follows_functions) {
    const bool is_internal = name.starts_with("__gpubmc") || name.starts_with("__GPUBMC");
    if (is_internal || !inspected_.emplace(name, follows_functions).second) return false;
    const auto [first, last] = library_.equal_range(name);
    return std::any_of(first, last, [&](const auto& one) {
      const Declaration& declaration = *one.second;
      if (declaration.kind == Kind::Type || (declaration.kind == Kind::Alias && declaration.has("{"))) return true;
      return (declaration.kind == Kind::Alias || (follows_functions && declaration.has("device"))) &&
             std::ranges::any_of(declaration.head, [&](Text word) { return involves_class(word, false); });
    });
  }

  void close() {
    while (!pending_.empty()) {
      const Text name = pending_.back();
      pending_.pop_back();
      has_classes_ = has_classes_ || involves_class(name, true);
      for (auto [one, last] = users_.equal_range(name); one != last; ++one) {
        if (can_reach(*one->second)) add(*one->second);
      }
      if (has_classes_) std::ranges::for_each(kImplicit, [&](Text implicit) { use(implicit); });
    }
  }

  const CheckedCode& code_;
  std::multimap<Text, const Declaration*> users_, library_;
  std::set<Text> names_;
  std::vector<Text> pending_;
  std::set<const Declaration*> added_;
  std::vector<const Declaration*> probing_;
  std::set<std::pair<Text, bool>> inspected_;
  bool has_classes_ = false;  // without which no operator is overloaded, and no argument brings a namespace
  bool probes_ = false;       // it asks whether an expression compiles, or what its type is
};

std::string place_of(const Declaration& declaration) {
  return std::string(declaration.file) + ":" + std::to_string(declaration.line);
}

std::optional<size_t> doubt_in(const Declaration& declaration) {
  const auto body = std::ranges::find_if(declaration.bodies, [](const auto& one) { return one.doubt.has_value(); });
  return declaration.doubt || body == declaration.bodies.end() ? declaration.doubt : body->doubt;
}

std::string describe(const Declaration& changed, const std::vector<Doubt>& doubts, const std::string& effect) {
  if (const std::optional<size_t> doubt = doubt_in(changed)) return doubts.at(*doubt).reason + ", and " + effect;
  return place_of(changed) + ": this declaration does not compile here and was left out, but " + effect;
}

std::optional<std::string> effect_of(const Declaration& changed, const std::vector<Doubt>& doubts, const Uses& uses) {
  if (changed.kind == Kind::Inert) return std::nullopt;
  // A using-directive that does not compile names a namespace that is missing. One in doubt may name the user's.
  const bool is_directive = is_using_directive(changed);
  if (is_directive && !changed.doubt) return std::nullopt;
  if (is_directive || changed.names.empty()) return "the checked code may depend on it";
  std::vector<Text> names = changed.names;
  if (changed.has_doubtful_macro) {
    const std::set<std::string>& words = doubts.at(*changed.doubt).words;
    std::ranges::copy_if(words, std::back_inserter(names), is_identifier);
  }
  const auto used = std::ranges::find_if(names, [&](Text name) { return uses.is_affected_by(changed, name); });
  if (used == names.end()) return std::nullopt;
  return *used == kOperator ? "the checked code may use an operator that it declares"
                            : "what `" + std::string(*used) + "` means in the checked code may depend on it";
}

}  // namespace

std::optional<std::string> Changes::effect_on(const CheckedCode& code) const {
  const std::optional<Declarations> before = original.declarations();
  const std::optional<Declarations> after = compiled.declarations();
  for (const Preprocessed::Event& event : original.events()) {
    if (event.doubt && (!is_complete || !before || doubts.at(*event.doubt).reaches_everything))
      return doubts.at(*event.doubt).reason + ", and the checked code may depend on it";
  }
  if (!is_complete || !before || !after) return "code was left out, and what depends on it could not be told";
  std::set<Text> user_names;
  for (const Declaration& declaration : *before) {
    if (!declaration.is_library) user_names.insert(declaration.names.begin(), declaration.names.end());
  }
  const Uses uses(*after, user_names, code);
  for (const Declaration* changed : differences(*before, *after)) {
    if (const std::optional<std::string> effect = effect_of(*changed, doubts, uses))
      return describe(*changed, doubts, *effect);
    if (code.runs_main && changed->may_run_unasked(user_names))
      return describe(*changed, doubts, "it may run code before `main`");
  }
  if (const auto failure = uses.quiet_failure(inclusions)) {
    return place_of(*failure->first) + ": this declaration may ask whether `" + std::string(failure->second) +
           "` exists, which the real <" + *inclusions.possible_source_of(failure->second) + "> may declare";
  }
  const bool has_stops =
      std::ranges::any_of(*after, [](const Declaration& one) { return std::ranges::any_of(one.bodies, is_stop); });
  for (const Declaration& declaration : *after) {
    if (code.runs_main && has_stops && !declaration.is_library && declaration.has("template") &&
        declaration.may_run_unasked(user_names))
      return place_of(declaration) + ": code that was left out may instantiate this, which then runs before `main`";
  }
  return std::nullopt;
}

bool defines_main(const Preprocessed& source) {
  const std::optional<Declarations> all = source.declarations();
  return !all || std::ranges::any_of(*all, [](const Declaration& one) {
    return !one.bodies.empty() && one.names == std::vector<Text>{"main"};
  });
}

bool has_kernels(const Preprocessed& source) {
  const auto has_run = [](const std::vector<Text>& tokens, std::initializer_list<Text> run) {
    return !std::ranges::search(tokens, run).empty();
  };
  return std::ranges::any_of(source.declarations().value_or(Declarations()), [&](const Declaration& one) {
    return (!one.bodies.empty() && has_run(one.head, {"(", "(", "global", ")", ")"})) ||
           std::ranges::any_of(one.bodies, [&](const auto& body) { return has_run(body.tokens, {"<", "<", "<"}); });
  });
}

}  // namespace gpubmc::frontend
