#include "frontend/compiler_options.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/StringSaver.h>

#include "frontend/predefined.hpp"

namespace gpubmc::frontend {
namespace {

namespace fs = std::filesystem;
using Flags = std::vector<std::string>;

constexpr unsigned kMaxOptionFiles = 64;

// The patterns are for an option less its leading dashes. Those "with a value" may have it in the next word.
constexpr const char* kHarmless =
    "c|S|E|v|w|pipe|pg|coverage|shared|static.*|rdynamic|(no-)?pie|pedantic.*|save-temps.*|nostd(lib|inc).*|[lL].+|W.*|"
    "R(no-)?pass.*|g([0-3]|gdb|dwarf|line|split|no-|column|z|full|record|mlt|cc-).*|g|M(M?D|M|P|G)?|m64|mtune=.*|"
    "mcmodel=.*|mno-omit-leaf-frame-pointer|momit-leaf-frame-pointer|stdlib=.*|Qunused-arguments|no-canonical-prefixes|"
    "(cuda|rocm|hip|ptxas|hip-device-lib|rocm-device-lib)-path=.*|sysroot=.*|no(gpu|cuda)(inc|lib)|hip-link|"
    "(no-)?cuda-(version-check|include-ptx=.*|noopt-device-debug|feature=.*)|(no-)?offload-(compress|new-driver)|"
    "(cuda|offload)-(device-only|host-only|compile-host-device)|driver-mode=g.*|emit-llvm|cl-(opt-disable|kernel-arg-"
    "info)|"
    "mcode-object-version=.*|parallel-jobs=.*|o.+\\.(o|obj)|M[FTQ].+|fno-(gpu|cuda)-rdc|"
    "f(no-)?(PIC|pic|PIE|pie|plt|common|visibility.*|omit-frame-pointer|strict-(aliasing|overflow)|stack-.*|"
    "cf-protection.*|(function|data)-sections|(asynchronous-)?unwind-tables|(color-)?diagnostics.*|message-length.*|"
    "(debug|file|macro)-prefix-map.*|lto.*|fat-lto-objects|use-.*|sanitize.*|profile.*|test-coverage|coverage.*|inline."
    "*|"
    "unroll.*|tree-.*|(slp-)?vectorize|math-errno|trapping-math|fp-contract.*|permissive|semantic-interposition|"
    "builtin.*|delete-null-pointer-checks|template-(depth|backtrace-limit).*|constexpr-.*|max-errors.*|error-limit.*|"
    "time-.*|pch-.*|standalone-debug|limit-debug-info|var-tracking.*|ident|align-.*|random-seed.*|abi-version.*|"
    "canonical-system-headers|openmp-simd|sized-deallocation|aligned-new|offload-uniform-block)";
constexpr const char* kHarmlessWithValue = "o|M[FTQJ]|[lL]|Xlinker|Xassembler|Xcuda-ptxas|mllvm|isysroot|sysroot|param";
constexpr const char* kHarmlessInNvcc =
    "compile|cuda|cubin|fatbin|ptx|ltoir|debug|generate-line-info|lineinfo|profile|dlto|dlink-time-opt|lto|restrict|"
    "forward-unknown-.*|allow-unsupported-compiler|keep|keep-device-functions|verbose|disable-warnings|source-in-ptx|"
    "src-in-ptx|res(ource)?-usage|extra-device-vectorization|no-compress|use-local-env|(no-)?display-error-number|"
    "(no-)?err-no|generate-(nonsystem-)?dependenc(ies-with-compile|y-targets)|objdir-as-tempdir|objtemp|"
    "no-host-device-(initializer-list|move-forward)|nohd(initlist|moveforward)|(no-device-|nod)link|t[0-9]+|jobserver";
constexpr const char* kHarmlessWithValueInNvcc =
    "output-(file|directory)|odir|library(-path)?|dependency-(output|target-name)|cuda(dev)?rt|keep-dir|threads|t|"
    "X(linker|ptxas|nvlink|archive|fatbin)|(linker|ptxas|nvlink|archive)-options|maxrregcount|(gpu-)?code|Werror|"
    "diag-(error|suppress|warn)|dopt|split-compile(-extended)?|compress-mode|ftemplate-(depth|backtrace-limit)|fmad|"
    "static-global-template-stub|device-entity-has-hidden-visibility|Ofast-compile|Ofc|opt(imization)?-info|time|"
    "brief-diag(nostics)?|target-dir(ectory)?|frandom-seed|jump-table-density|jtd|device-stack-protector";
// Clang takes these as they are.
constexpr const char* kForBothSides =
    "march=.*|m(no-)?(sse.*|ssse3|avx.*|fma|f16c|bmi2?|popcnt|lzcnt|cx16|aes|pclmul)|cl-single-precision-constant|"
    "f(no-)?(rtti|exceptions|char8_t|ms-extensions|access-control|threadsafe-statics|elide-constructors|gnu89-inline|"
    "operator-names|wrapv)";
constexpr const char* kForTypes = "f(no-)?((un)?signed-char|short-enums|short-wchar)";
constexpr const char* kInexactMaths =
    "use_fast_math|Ofast|f(fast-math|finite-math-only|unsafe-math-optimizations|associative-math|reciprocal-math|"
    "no-signed-zeros|(cuda|gpu)-(flush-denormals-to-zero|approx-transcendentals))|"
    "cl-(fast-relaxed-math|finite-math-only|unsafe-math-optimizations|mad-enable|no-signed-zeros|denorms-are-zero)";

struct Switch {
  const char* pattern;
  const char* macro;
};
constexpr std::array kSwitches{
    Switch{"G|device-debug", "__CUDACC_DEBUG__"},
    Switch{"d[cw]|device-[cw]", "__CUDACC_RDC__"},
    Switch{"ewp|extensible-whole-program", "__CUDACC_EWP__"},
    Switch{"expt-relaxed-constexpr", "__CUDACC_RELAXED_CONSTEXPR__"},
    Switch{"(expt-)?extended-lambda", "__CUDACC_EXTENDED_LAMBDA__"},
    Switch{"f(gpu|cuda)-rdc", "__CLANG_RDC__"},
    Switch{"munsafe-fp-atomics", "__AMDGCN_UNSAFE_FP_ATOMICS__"},
    Switch{"pthread", "_REENTRANT"},
};

bool matches(llvm::StringRef word, const std::string& pattern) {
  return llvm::Regex("^(" + pattern + ")$").match(word);
}

// nvcc takes lists, in which a backslash or quotes protect a comma.
Flags list_items(const std::string& value) {
  Flags found(1);
  bool is_quoted = false;
  for (size_t at = 0; at < value.size(); ++at) {
    is_quoted ^= value[at] == '"';
    if (value[at] == ',' && !is_quoted) {
      found.emplace_back();
    } else {
      found.back() += value.compare(at, 2, "\\,") == 0 ? value[++at] : value[at];
    }
  }
  return found;
}

// The version in a path such as /usr/local/cuda-12.8/bin/nvcc.
std::optional<unsigned> toolkit_in(const fs::path& compiler) {
  std::error_code ignored;
  const std::string path = compiler.is_absolute() ? fs::weakly_canonical(compiler, ignored).string() : "";
  llvm::SmallVector<llvm::StringRef> parts;
  if (!llvm::Regex("/cuda[-/]([0-9]{1,2})\\.([0-9])(\\.[0-9]+)?/bin/[^/]*$").match(path, &parts)) return std::nullopt;
  return std::stoi(parts[1].str()) * 1000 + std::stoi(parts[2].str()) * 10;
}

class CommandReader {
 public:
  CommandReader(fs::path folder, const Request& request, Unit& unit)
      : folder_(std::move(folder)), request_(request), unit_(unit), command_(unit.command.emplace()) {}

  void apply(Words words) {
    identify_compiler(words);
    Flags own = read(std::move(words), command_.compiler.is_nvcc);
    // nvcc puts the options for its host compiler before its own macros and folders. Those for a later stage go last.
    llvm::append_range(unit_.flags, read(std::exchange(for_host_compiler_, {}), false));
    llvm::append_range(unit_.flags, own);
    llvm::append_range(command_.device_flags, read(std::exchange(for_device_, {}), false));
    llvm::append_range(command_.host_flags, read(std::exchange(for_host_, {}), false));
    while (!for_later_stages_.empty())
      llvm::append_range(unit_.flags, read(std::exchange(for_later_stages_, {}), false));
    for (const Words* nested : {&for_host_compiler_, &for_device_, &for_host_})
      llvm::append_range(command_.unknown_options, *nested);
    command_.names_language = unit_.has_two_sides();
    include_precompiled_headers();
    choose_architecture();
  }

 private:
  // Launchers such as ccache and env come first.
  void identify_compiler(const Words& words) {
    for (const std::string& word : words) {
      const std::string name = fs::path(word).filename();
      if (matches(name, "nvcc(\\.exe)?")) {
        command_.compiler = {.is_nvcc = true, .is_gcc = true};
        command_.cuda_version = toolkit_in(word);
        if (word.starts_with('/')) command_.nvcc = word;
      } else if (matches(name, "(.*-)?(gcc|g\\+\\+|cc|c\\+\\+)(-[0-9.]+)?")) {
        command_.compiler.is_gcc = true;
      } else if (matches(name, "hipcc(\\.bin|\\.pl)?")) {
        set_language("hip");
      } else if (matches(name, "(clang-)?cl(\\.exe)?")) {
        command_.unknown_options.push_back(name);
      } else if (!matches(name, ".*clang(\\+\\+)?(-[0-9.]+)?")) {
        continue;
      }
      return;
    }
    // A script that builds CUDA is likeliest to wrap nvcc.
    if (unit_.language == Language::Cuda) command_.compiler = {.is_nvcc = true, .is_gcc = true};
  }

  Flags read(Words words, bool is_nvcc) {
    words_ = std::move(words);
    reads_nvcc_ = is_nvcc;
    while (!words_.empty()) {
      if (take_option_files()) continue;
      const bool is_known = !words_.front().starts_with('-')
                                ? skip()
                                : (is_nvcc && take_nvcc_option()) || take_passed_option() || take_target_option() ||
                                      take_switch() || take_preprocessor_option();
      if (is_known) continue;
      command_.unknown_options.push_back(words_.front());
      skip();
    }
    return std::exchange(flags_, {});
  }

  bool skip() {
    words_.pop_front();
    return true;
  }
  llvm::StringRef bare() const { return llvm::StringRef(words_.front()).ltrim('-'); }

  // The value follows an equals sign, or is the next word.
  std::optional<std::string> take(const std::string& pattern) {
    const auto [name, joined] = bare().split('=');
    if (!matches(name, pattern)) return std::nullopt;
    std::string value = joined.str();
    if (!bare().contains('=')) {
      if (words_.size() < 2) return std::nullopt;
      skip();
      value = words_.front();
    }
    skip();
    return value;
  }

  // The value may also be joined to the name.
  std::optional<std::string> take_joined(llvm::StringRef name, const std::string& long_names) {
    if (std::optional<std::string> value = take(name.drop_front().str() + long_names)) return value;
    llvm::StringRef rest = words_.front();
    if (!rest.consume_front(name) || rest.empty() || rest.starts_with("-")) return std::nullopt;
    std::string value = rest.str();
    skip();
    return value;
  }

  Flags items(const std::string& value) const { return reads_nvcc_ ? list_items(value) : Flags{value}; }

  bool take_option_files() {
    Flags files;
    if (words_.front().starts_with('@')) {
      files = {words_.front().substr(1)};
      skip();
    } else if (const auto list = words_.front().starts_with('-') ? take("optf|options-file") : std::nullopt) {
      files = list_items(*list);
    }
    for (const std::string& file : llvm::reverse(files)) {
      if (++option_files_ > kMaxOptionFiles)
        throw InputError("the command of " + unit_.file + " reads too many files of options");
      const Words more = split_command(read_file((folder_ / file).string()));
      words_.insert(words_.begin(), more.begin(), more.end());
    }
    return !files.empty();
  }

  bool take_nvcc_option() {
    if (const auto options = take("Xcompiler|compiler-options")) {
      // nvcc hands each item to a shell.
      for (const std::string& item : list_items(*options)) llvm::append_range(for_host_compiler_, split_command(item));
    } else if (const auto host = take("ccbin|compiler-bindir")) {
      command_.compiler.is_gcc = fs::path(*host).filename().string().find("clang") == std::string::npos;
    } else if (const auto relocatable = take("rdc|relocatable-device-code")) {
      flags_.emplace_back(*relocatable == "true" ? "-D__CUDACC_RDC__" : "-U__CUDACC_RDC__");
    } else if (const auto level = take("O|optimize")) {
      command_.optimises = *level != "0";
    } else if (const auto bits = take("m|machine")) {
      if (*bits != "64") refuse_narrow_pointers();
    } else if (const auto flushes = take("ftz")) {
      if (*flushes == "true") assume_exact_maths("--ftz");
    } else if (const auto is_precise = take("prec-(div|sqrt)")) {
      if (*is_precise == "false") assume_exact_maths("--prec-div and --prec-sqrt");
    } else if (const auto messages = take("Xcudafe")) {
      if (!matches(*messages, "\"?--(diag_|display_error).*"))
        command_.unknown_options.push_back("-Xcudafe " + *messages);
    } else if (const auto code = take("gencode|generate-code")) {
      add_architecture(llvm::StringRef(*code).split("arch=").second.split(',').first);
    } else if (matches(bare(), "no-exceptions|noeh")) {
      flags_.emplace_back("-fno-exceptions");
      skip();
    } else {
      return take(kHarmlessWithValueInNvcc) || (matches(bare(), kHarmlessInNvcc) && skip());
    }
    return true;
  }

  // An option that holds others.
  bool take_passed_option() {
    if (const auto later = take("Xclang|Xpreprocessor")) {
      for_later_stages_.push_back(*later);
    } else if (const auto device = take("Xarch_device")) {
      for_device_.push_back(*device);
    } else if (const auto host = take("Xarch_host")) {
      for_host_.push_back(*host);
    } else if (words_.front().starts_with("-Wp,")) {
      for (const llvm::StringRef word : llvm::split(bare().drop_front(3), ',')) for_later_stages_.emplace_back(word);
      skip();
    } else {
      return false;
    }
    return true;
  }

  bool take_target_option() {
    if (const auto standard = take("std|cl-std")) {
      unit_.standard = standard;
    } else if (const auto language = take_joined("-x", "|language")) {
      set_language(*language);
    } else if (const auto names = take("arch|gpu-architecture|cuda-gpu-arch|offload-arch|amdgpu-target")) {
      for (const llvm::StringRef name : llvm::split(*names, ',')) add_architecture(name);
    } else if (const auto stream = take("default-stream|fgpu-default-stream")) {
      if (*stream != "per-thread") return true;
      flags_.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
      if (!reads_nvcc_) flags_.emplace_back("-DHIP_API_PER_THREAD_DEFAULT_STREAM=1");
    } else if (const auto header = take("include-pch")) {
      precompiled_.push_back(*header);
    } else if (const auto target = take("target")) {
      if (!matches(*target, "x86_64-.*linux.*|spirv?64.*")) command_.unknown_options.push_back("--target=" + *target);
    } else {
      return take(kHarmlessWithValue).has_value();
    }
    return true;
  }

  bool take_switch() {
    const llvm::StringRef name = bare();
    const auto* defining = llvm::find_if(kSwitches, [&](const Switch& one) { return matches(name, one.pattern); });
    if (defining != kSwitches.end()) {
      flags_.push_back(std::string("-D") + defining->macro);
    } else if (matches(name, kInexactMaths)) {
      assume_exact_maths(words_.front());
      if (name == "Ofast") command_.optimises = true;
      if (matches(name, "Ofast|ffast-math")) flags_.emplace_back("-D__FAST_MATH__");
      if (name == "cl-fast-relaxed-math") flags_.emplace_back("-D__FAST_RELAXED_MATH__");
    } else if (matches(name, "O[0-9sgz]?")) {
      command_.optimises = name != "O0";
    } else if (matches(name, "mx?32")) {
      refuse_narrow_pointers();
    } else if (matches(name, "m(no-)?wavefrontsize64")) {
      unit_.chosen_warp_size = name.starts_with("mno") ? 32 : 64;
    } else if (matches(name, "fopenmp(=.*)?")) {
      // The host's parallel regions become calls of OpenMP's library, which are refused where they are reached.
      flags_.emplace_back("-D_OPENMP=201511");
      (unit_.has_two_sides() ? command_.host_flags : flags_).emplace_back("-fopenmp");
    } else if (matches(name, kForTypes) && command_.compiler.is_nvcc && unit_.has_two_sides()) {
      // nvcc's device compiler never sees these, but its preprocessor does.
      command_.host_flags.push_back(words_.front());
      if (matches(name, "funsigned-char|fno-signed-char")) command_.device_flags.emplace_back("-D__CHAR_UNSIGNED__");
    } else if (matches(name, kForTypes) || matches(name, kForBothSides)) {
      flags_.push_back(words_.front());
    } else if (!matches(name, kHarmless)) {
      return false;
    }
    return skip();
  }

  enum class Value : uint8_t { Macro, Folder, Header };

  bool take_flags(llvm::StringRef flag, const std::string& long_names, Value kind) {
    const std::optional<std::string> value = take_joined(flag, long_names);
    if (!value) return false;
    for (const std::string& item : items(*value)) {
      std::error_code ignored;
      const bool is_path = kind == Value::Folder || (kind == Value::Header && fs::exists(folder_ / item, ignored));
      if (!item.empty()) flags_.push_back(flag.str() + (is_path ? (folder_ / item).lexically_normal().string() : item));
    }
    return true;
  }

  bool take_preprocessor_option() {
    return take_flags("-D", "|define-macro", Value::Macro) || take_flags("-U", "|undefine-macro", Value::Macro) ||
           take_flags("-I", "|include-path|include-directory", Value::Folder) ||
           take_flags("-isystem", "|system-include", Value::Folder) || take_flags("-iquote", "", Value::Folder) ||
           take_flags("-idirafter", "", Value::Folder) || take_flags("-include", "|pre-include", Value::Header) ||
           take_flags("-imacros", "", Value::Header);
  }

  void set_language(const std::string& name) {
    static const std::map<std::string, Language> kLanguages{{"hip", Language::Hip},   {"cu", Language::Cuda},
                                                            {"cuda", Language::Cuda}, {"c", Language::C},
                                                            {"c++", Language::Cpp},   {"cl", Language::OpenCl}};
    if (const auto found = kLanguages.find(name); found != kLanguages.end()) {
      unit_.language = found->second;
    } else if (name != "none") {
      command_.unknown_options.push_back("-x " + name);
    }
  }

  void add_architecture(llvm::StringRef name) {
    const std::string real = name.consume_front("lto_") ? "sm_" + name.str() : name.str();
    if (const std::optional<Architecture> parsed = parse_architecture(real)) {
      command_.architectures.push_back(*parsed);
    } else {
      architecture_sets_.push_back(real);
    }
  }

  // Of NVIDIA's the newest counts, and of AMD's the first.
  void choose_architecture() {
    Unit with_overrides{.flags = unit_.flags, .command = command_};
    for (const std::string& define : request_.defines) with_overrides.flags.push_back("-D" + define);
    for (const std::string& name : architecture_sets_) {
      if (name == "all" || name == "all-major") {
        llvm::append_range(command_.architectures, architectures_of(cuda_version(with_overrides), name != "all"));
      } else if (!request_.architecture) {
        command_.unknown_options.push_back("-arch=" + name);
      }
    }
    if (command_.architectures.empty()) return;
    const Architecture& first = command_.architectures.front();
    unit_.architecture = first.amd_name.empty() ? *std::ranges::max_element(command_.architectures) : first;
  }

  // CMake also names the header itself. Otherwise it lies beside its precompiled form.
  void include_precompiled_headers() {
    for (const std::string& precompiled : precompiled_) {
      const fs::path header = (folder_ / precompiled).replace_extension().lexically_normal();
      const auto includes_it = [&](llvm::StringRef flag) {
        return flag.consume_front("-include") && fs::path(flag.str()).filename() == header.filename();
      };
      if (llvm::any_of(unit_.flags, includes_it)) continue;
      if (std::error_code ignored; fs::is_regular_file(header, ignored)) {
        unit_.flags.insert(unit_.flags.begin(), "-include" + header.string());
      } else {
        command_.unknown_options.push_back("-include-pch " + precompiled);
      }
    }
  }

  void assume_exact_maths(const std::string& option) {
    command_.assumptions.push_back("floating point is computed as IEEE 754 says, in spite of " + option);
  }

  [[noreturn]] void refuse_narrow_pointers() const {
    throw InputError("the command of " + unit_.file + " has -m32, but only 64-bit targets are modelled");
  }

  fs::path folder_;
  const Request& request_;
  Unit& unit_;
  Command& command_;
  unsigned option_files_ = 0;
  Words for_host_compiler_, for_later_stages_, for_device_, for_host_;
  Flags precompiled_, architecture_sets_;
  // Of the call of read() that is running.
  Words words_;
  bool reads_nvcc_ = false;
  Flags flags_;
};

}  // namespace

Words split_command(std::string_view command) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(command, saver, words);
  return {words.begin(), words.end()};
}

void apply_command(Words words, const fs::path& folder, const Request& request, Unit& unit) {
  CommandReader(folder, request, unit).apply(std::move(words));
}

}  // namespace gpubmc::frontend
