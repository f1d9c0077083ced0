#include "frontend/compile.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "frontend/foresight.hpp"
#include "frontend/predefined.hpp"
#include "frontend/respell.hpp"

namespace gpubmc::frontend {
namespace {

using Attempt = Clang::Attempt;

constexpr unsigned kMaxSalvageRounds = 24;
constexpr unsigned kMaxOpeningRounds = 12;
constexpr unsigned kMaxRespellingRounds = 12;

bool includes(const Inclusions& inclusions, bool (*is_wanted)(std::string_view)) {
  return std::ranges::any_of(inclusions.stand_ins, is_wanted) || std::ranges::any_of(inclusions.missing, is_wanted);
}

bool is_one_of(const std::string& standard, std::initializer_list<const char*> years) {
  return std::ranges::any_of(years, [&](const char* year) { return standard.ends_with(year); });
}

std::vector<Dialect> opencl_dialects(const Unit& unit) {
  if (!unit.standard) return {{"CL3.0"}, {"CL2.0"}, {"CL1.2"}};
  const bool is_bare = !unit.standard->empty() && std::isdigit(static_cast<unsigned char>(unit.standard->front())) != 0;
  return {{(is_bare ? "CL" : "") + *unit.standard}};
}

// To try in turn, until the file compiles.
std::vector<Dialect> dialects(const Unit& unit, Side side, bool needs_host_library) {
  if (unit.language == Language::OpenCl) return opencl_dialects(unit);
  // One --std may be meant for the C files of a program, or for its C++ files.
  const bool names_cpp = unit.standard && unit.standard->find("++") != std::string::npos;
  if (unit.language == Language::C) return {{unit.standard && !names_cpp ? *unit.standard : "gnu17", side}};
  const std::string cpp = unit.standard.value_or(unit.has_two_sides() || side == Side::Host ? "gnu++17" : "gnu++20");
  std::vector<Dialect> all;
  if (unit.language == Language::Cpp) {
    all.push_back({cpp, side});
    if (side == Side::Device) return all;
  }
  const auto add = [&](const std::string& standard, const std::string& announced = "") {
    all.push_back({standard, side, true, true, false, announced});
  };
  // nvcc includes much of the C library unasked. That takes longer to parse than most kernels take to check.
  if (unit.has_two_sides() && !needs_host_library && unit.libcu == Libcu::Model) all.push_back({cpp, side, true});
  add(cpp);
  // Some of the replacement headers need C++17.
  if (is_one_of(cpp, {"++11", "++14"})) add("gnu++17", cpp);
  if (is_one_of(cpp, {"++98", "++03", "++11", "++14"})) add("gnu++17");
  if (!unit.standard) add("gnu++20");
  return all;
}

size_t count_errors(const std::string& errors) {
  size_t count = 0;
  for (size_t at = 0; (at = errors.find("error: ", at)) != std::string::npos; ++at) ++count;
  return count;
}

// As in `__shared__ alignas(16) int tile[4]`.
bool rejects_alignas(const std::string& errors) {
  return errors.find("an attribute list cannot appear here") != std::string::npos ||
         errors.find("'alignas' attribute cannot be applied to types") != std::string::npos;
}

bool blames_libcu(const std::string& errors) {
  return std::ranges::any_of(std::array{"'cuda::", "'cuda'", ">/cuda/"},
                             [&](const char* word) { return errors.find(word) != std::string::npos; });
}

// Missing libraries count as empty. Errors of other kinds leave the rest of the output as it should be.
Attempt preprocess(Clang& clang, const Unit& unit, const Dialect& dialect, Salvage& salvage) {
  Attempt attempt = clang.preprocess(unit, dialect, salvage);
  while (salvage.supply_header(attempt.errors)) attempt = clang.preprocess(unit, dialect, salvage);
  attempt.succeeded = attempt.succeeded ||
                      (count_errors(attempt.errors) > 0 && attempt.errors.find("fatal error: ") == std::string::npos);
  return attempt;
}

class Compilation {
 public:
  Compilation(Clang& clang, Unit unit, Side side)
      : clang_(clang), unit_(std::move(unit)), side_(side), salvage_{unit_.texts}, conditionals_(unit_) {}

  Compiled run() {
    const std::vector<Dialect> all = plan();
    bool has_loose_alignas = unit_.text.find("__shared__ alignas") != std::string::npos;  // which saves a run
    for (Dialect dialect : all) {
      dialect.has_loose_alignas = has_loose_alignas;
      // No dialect supplies a missing header.
      const bool lacks_header = errors_.find("' file not found") != std::string::npos && unit_.has_two_sides();
      Attempt attempt = lacks_header ? Attempt{.errors = errors_} : compile(dialect);
      if (!has_loose_alignas && dialect.has_toolkit && rejects_alignas(attempt.errors)) {
        dialect.has_loose_alignas = has_loose_alignas = true;
        attempt = compile(dialect);
      }
      if (attempt.succeeded && suffices(dialect, attempt)) return finish(dialect, std::move(attempt));
      if (!attempt.succeeded) note_failure(dialect, std::move(attempt.errors));
    }
    if (blames_libcu(errors_)) give_up_model();
    std::string diagnostics = unit_.file + " does not compile:\n" + errors_;
    const bool can_salvage = unit_.has_two_sides() || (side_ == Side::Host && unit_.language == Language::Cpp);
    bool has_tried_own_macros = false;
    std::string unedited = errors_;  // of the last run that left nothing out
    for (unsigned round = 0; round < kMaxSalvageRounds; ++round) {
      Dialect dialect = *best_;
      const bool tries_own_macros = may_need_own_macros() && !std::exchange(has_tried_own_macros, true);
      if (!tries_own_macros && !(can_salvage && salvage_.respond_to(errors_))) break;
      dialect.keeps_own_macros |= tries_own_macros;
      Attempt attempt = compile(dialect);
      if (attempt.succeeded) {
        Compiled compiled = finish(dialect, std::move(attempt));
        if (!compiled.omissions.empty()) compiled.diagnostics = std::move(diagnostics);
        return compiled;
      }
      if (tries_own_macros) {
        note_failure(dialect, std::move(attempt.errors));
        continue;
      }
      errors_ = std::move(attempt.errors);
      if (blames_libcu(errors_)) give_up_model();
      if (salvage_.omissions.empty()) unedited = errors_;
      if (salvage_.omissions.empty() && !salvage_.empty_headers.empty())
        diagnostics += "\nand without that header:\n" + errors_;
    }
    give_up_model();
    diagnostics = headline(unedited) + diagnostics;
    if (has_real_header_ && !unit_.renounces_libraries) throw FailsWithLibraries(diagnostics);
    throw InputError(diagnostics);
  }

 private:
  // The dialects to try. A run that fails takes as long as one that does not, so what can be foreseen is mended first.
  std::vector<Dialect> plan() {
    const Foresight foresight = foresee(unit_);
    for (const auto& [path, text] : foresight.respelled) unit_.texts[path] = salvage_.texts[path] = text;
    std::vector<Dialect> all = dialects(unit_, side_, foresight.needs_host_library);
    if (foresight.may_include_cccl && may_leave_model())
      require_fit(clang_.list_inclusions(unit_, all.front(), salvage_));
    return all;
  }

  bool may_leave_model() const { return unit_.libcu == Libcu::Model && unit_.libcu_folder(); }

  // Throws if these headers call for another language, or another libcu++.
  void require_fit(const Inclusions& inclusions) const {
    if (unit_.language == Language::Cuda && unit_.may_change_language() && includes(inclusions, is_hip_header))
      throw IncludesHip();
    if (inclusions.has_cccl && may_leave_model()) throw NeedsRealLibcu();
  }

  Attempt compile(const Dialect& dialect) {
    Attempt attempt = clang_.compile(unit_, dialect, salvage_);
    require_fit(attempt.inclusions);
    has_real_header_ |= !attempt.inclusions.real_header.empty();
    has_model_ |= std::ranges::any_of(attempt.inclusions.stand_ins, is_libcu_header);
    for (unsigned round = 0; round < kMaxRespellingRounds && respell_for(attempt); ++round)
      attempt = clang_.compile(unit_, dialect, salvage_);
    if (attempt.succeeded && dialect.has_toolkit) conditionals_.add(attempt.inclusions);
    if ((unit_.libcu == Libcu::Model && conditionals_.test(is_libcu_macro)) || unit_.has_own_libcu()) give_up_model();
    return attempt;
  }

  // A missing header explains all else. Otherwise the cause is an error that was there from the start, and of those
  // one that no recovery removed.
  std::string headline(const std::string& unedited) const {
    const std::vector<CompileError> first = errors_in(unedited);
    const std::vector<CompileError> last = errors_in(errors_);
    if (first.empty()) return "";
    const auto lasting =
        std::ranges::find_first_of(first, last, {}, &CompileError::own_place, &CompileError::own_place);
    const CompileError& cause = !last.empty() && last.back().missing_header() ? last.back()
                                : lasting != first.end()                      ? *lasting
                                                                              : first.front();
    return explain(cause, salvage_.empty_headers) + "\n";
  }

  // The result counts as the original text.
  bool respell_for(const Attempt& attempt) {
    if (attempt.succeeded || unit_.language != Language::Cuda || !respell(attempt.errors, salvage_.texts)) return false;
    respell(attempt.errors, unit_.texts);
    return true;
  }

  // The model is faster to compile and to check, and has the language's orders where the real one has PTX's.
  void give_up_model() const {
    if (has_model_ && unit_.libcu_folder()) throw NeedsRealLibcu();
  }

  // A file may compile without a header and still test its macros.
  bool suffices(const Dialect& dialect, const Attempt& attempt) const {
    if (dialect.has_toolkit) return dialect.has_host_library || !conditionals_.test(is_host_library_macro);
    return unit_.language != Language::Cpp || side_ == Side::Device || !includes_gpu_header(attempt.inclusions);
  }

  // The dialect with the fewest errors is the likeliest to be the one that was meant.
  void note_failure(const Dialect& dialect, std::string errors) {
    const bool adds_library = best_ && dialect.has_host_library && !best_->has_host_library;
    if (best_ && !adds_library && count_errors(errors) >= count_errors(errors_)) return;
    best_ = dialect;
    errors_ = std::move(errors);
  }

  // A system's header may need to know that this is clang.
  bool may_need_own_macros() const {
    return compiler_of(unit_).is_gcc && salvage_.omissions.empty() && starts_in_system_header(errors_);
  }

  Compiled finish(const Dialect& dialect, Attempt attempt) {
    Compiled compiled{std::move(attempt.output), dialect, salvage_, std::move(attempt.inclusions)};
    compiled.omissions = salvage_.omissions;
    for (const auto& [name, cause] : salvage_.causes) {
      // For a kernel that does not exist, the list of those that do is more help.
      if (name != kWantedKernel || !cause.lacks_declaration())
        compiled.causes[name] = explain(cause, salvage_.empty_headers);
    }
    for (const std::string& header : salvage_.empty_headers) compiled.omissions.push_back("<" + header + ">");
    if (!compiled.omissions.empty() || conditionals_.may_be_in_doubt()) compiled.changes = find_changes(dialect);
    return compiled;
  }

  Changes find_changes(const Dialect& dialect) {
    Attempt attempt = clang_.preprocess(unit_, dialect, salvage_);
    Changes changes{.original = Preprocessed(attempt.output), .compiled = Preprocessed(attempt.output)};
    changes.inclusions = std::move(attempt.inclusions);
    Salvage opened{conditionals_.open(changes.compiled), salvage_.empty_headers};
    changes.is_complete = attempt.succeeded && opened.texts == salvage_.texts;
    for (unsigned round = 0; attempt.succeeded && !changes.is_complete && round < kMaxOpeningRounds; ++round) {
      attempt = preprocess(clang_, unit_, dialect, opened);
      conditionals_.add(attempt.inclusions);
      changes.original = Preprocessed(std::move(attempt.output));
      changes.inclusions = std::move(attempt.inclusions);
      std::map<std::string, std::string> next = conditionals_.open(changes.original);
      changes.is_complete = attempt.succeeded && next == opened.texts;
      opened.texts = std::move(next);
    }
    changes.doubts = conditionals_.doubts();
    return changes;
  }

  Clang& clang_;
  Unit unit_;
  Side side_;
  Salvage salvage_;
  Conditionals conditionals_;
  std::optional<Dialect> best_;
  std::string errors_;  // in that dialect
  bool has_real_header_ = false;
  bool has_model_ = false;  // of libcu++
};

}  // namespace

bool includes_gpu_header(const Inclusions& inclusions) {
  return includes(inclusions, is_gpu_header) || !inclusions.real_header.empty();
}

Compiled compile(Clang& clang, const Unit& unit, Side side, const std::optional<std::string>& instance,
                 bool is_of_host) {
  const auto with = [&](const std::string& ending) {
    Unit extended = unit;
    std::string text = compiler_of(unit).is_gcc ? guard_main_file(unit.text + ending) : unit.text + ending;
    if (text != unit.text) extended.texts[std::filesystem::canonical(unit.file)] = std::move(text);
    return Compilation(clang, std::move(extended), side).run();
  };
  if (!instance || (!unit.has_two_sides() && !is_of_host)) return with("");
  try {
    return with(std::string("\n\n__attribute__((weak)) ") + (is_of_host ? "__auto_type " : "__device__ auto ") +
                kWantedKernel + " = &" + *instance + ";\n");
  } catch (const InputError& error) {
    // The name may still fit an instance that the file makes itself.
    Compiled plain = with("");
    const std::string message = error.what();
    const size_t end = message.find('\n');
    plain.causes[kWantedKernel] = message.substr(0, end);
    plain.diagnostics = message.substr(end + 1);
    return plain;
  }
}

Language language_of_cpp_file(Clang& clang, const Unit& unit, bool stands_alone) {
  Unit trial = unit;
  if (stands_alone) trial.set_language(Language::Cuda);
  Salvage salvage{unit.texts};
  Attempt attempt = preprocess(clang, trial, {unit.standard.value_or("gnu++17"), Side::Host, true}, salvage);
  if (includes(attempt.inclusions, is_hip_header)) return Language::Hip;
  const bool is_cuda =
      (stands_alone && includes_gpu_header(attempt.inclusions)) || has_kernels(Preprocessed(std::move(attempt.output)));
  return is_cuda ? Language::Cuda : Language::Cpp;
}

bool may_define_main(Clang& clang, const Unit& unit) {
  Salvage salvage{unit.texts};
  Attempt attempt =
      preprocess(clang, unit, dialects(unit, Side::Host, foresee(unit).needs_host_library).front(), salvage);
  return !attempt.succeeded || defines_main(Preprocessed(std::move(attempt.output)));
}

}  // namespace gpubmc::frontend
