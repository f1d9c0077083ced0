// The man page and the shell completion, written from the table of commands so that they cannot fall behind it.
#include "cli/manual.hpp"

#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/options/option_values.hpp"
#include "core/support/strings.hpp"

namespace gpubmc::cli {
namespace {

constexpr std::string_view kManualEnd = R"(.SH EXIT STATUS
.TP
.B 0
Verified, repaired, or done.
.TP
.B 1
A violation, a program that cannot be repaired, or a failed case.
.TP
.B 2
Bad or unsupported input.
.TP
.B 3
Inconclusive: a bound or a limit was reached, or the run was interrupted.
.TP
.B 4
An internal error, such as engines that disagree.
.SH ENVIRONMENT
.TP
.B GPUBMC_CUDA_PATH
The default of \-\-cuda\-path.
.TP
.B GPUBMC_CACHE_DIR
The folder of the compile cache. Default: $XDG_CACHE_HOME/gpubmc, or ~/.cache/gpubmc.
.TP
.B GPUBMC_CACHE_MB
Its size. Default: 512.
.TP
.B GPUBMC_NO_CACHE
Unless it is empty or 0, there is no compile cache.
.TP
.B NO_COLOR
If it is not empty, reports have no colour.
.TP
.B TMPDIR
Where headers are unpacked while clang runs.
.SH EXAMPLE
.B gpubmc check kernel.cu \-\-grid 2 \-\-block 64 \-\-arg n=0..128
.SH SEE ALSO
The pages in share/doc/gpubmc.
)";

std::string roff(std::string_view text) {
  std::string result = "\\&";
  for (const char c : text) {
    if (c == '\n') {
      result += "\n.br\n\\&";
    } else {
      result += c == '-' ? "\\-" : (c == '\\' ? "\\e" : std::string(1, c));
    }
  }
  return result;
}

std::string completion_of(const Command& command) {
  std::vector<std::string> names{"--help"};
  std::string values;
  for (const Option& option : options_of(command)) {
    for (const std::string_view name : split(option.names, ',')) names.emplace_back(name);
    if (option.value_name.find('|') == std::string::npos) continue;
    std::vector<std::string_view> words = split(option.value_name, '|');
    std::erase(words, "N");  // stands for a number
    values += fmt::format("        {}) words='{}' ;;\n", names.back(), fmt::join(words, " "));
  }
  return fmt::format(
      "    {})\n      [[ $current != -* ]] || words='{}'\n      case $previous in\n{}      esac\n      ;;\n",
      command.name, joined(names, " "), values);
}

}  // namespace

std::string man_page() {
  std::string text = fmt::format(
      ".TH GPUBMC 1 \"\" \"gpubmc {}\"\n.SH NAME\ngpubmc \\- a bounded model checker for GPU kernels\n.SH SYNOPSIS\n",
      version_number());
  for (const Command& command : commands()) {
    text += fmt::format(".B gpubmc {}\n.IR {} \"... [\" OPTION ]...\n.br\n", command.name, command.operand);
  }
  text +=
      ".SH DESCRIPTION\nFor one launch of a kernel, gpubmc considers every schedule, every behaviour that the scoped "
      "RC11\n"
      "memory model allows, and every input that is left open.\n";
  for (const Command& command : commands()) {
    text += fmt::format(".SS gpubmc {}\n{}.\n.TP\n.I {}\n{}\n", command.name, roff(command.summary), command.operand,
                        roff(command.operand_help));
    for (const Option& option : options_of(command)) {
      text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(option.names), roff(option.value_name),
                          roff(option.help));
    }
  }
  return text.append(kManualEnd);
}

std::string bash_completion() {
  std::vector<std::string> names{"--help", "--version"};
  std::string cases;
  for (const Command& command : commands()) {
    names.push_back(command.name);
    cases += completion_of(command);
  }
  return fmt::format(R"(# Completion of gpubmc's commands, options and their values. Anything else is a file.
_gpubmc() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} words=
  case ${{COMP_WORDS[1]}} in
{}  esac
  ((COMP_CWORD > 1)) || words='{}'
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _gpubmc gpubmc
)",
                     cases, joined(names, " "));
}

}  // namespace gpubmc::cli
