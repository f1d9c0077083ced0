#include "cli/commands/dump.hpp"

#include <ostream>

#include "cli/options/option_values.hpp"
#include "core/ir/print.hpp"

namespace gpubmc::cli {

Option dump_option(const std::function<void(DumpStage)>& keep) {
  const Choices<DumpStage> stages{{"code", DumpStage::Code}, {"program", DumpStage::Program}, {"smt", DumpStage::Smt}};
  return {OptionGroup::Output, "--dump", joined(words_of(stages), "|"),
          "Before the report, print the lowered code, the unrolled program, or the SMT-LIB script that Z3 gets",
          [=](Settings&, const std::string& text) { keep(choose(stages, text)); }};
}

Dump::Dump(DumpStage stage, Settings& settings, const Console& console)
    : stage_(stage), out_(settings.format == Format::Text ? console.out : console.err) {
  if (stage != DumpStage::Program && stage != DumpStage::Smt) return;
  if (settings.engine == solver::Engine::Dpor)
    throw InputError("--dump program and --dump smt show the SMT engine's work, which --engine dpor leaves out");
  // DPOR, or the reductions `probe` and `protocols`, could end the check before there is anything to show.
  if (settings.engine == solver::Engine::Auto) settings.engine = solver::Engine::Smt;
  settings.options.disable(Reduction::Probe);
  settings.options.disable(Reduction::Protocols);
  (stage == DumpStage::Program ? settings.options.program_dump : settings.options.smt_dump) = &out_;
  if (stage == DumpStage::Smt) out_ << "; Each round of unrolling that needs the solver starts with (reset).\n";
}

// A solver stops reading at (exit), and so never sees the report that follows.
Dump::~Dump() {
  if (stage_ == DumpStage::Smt) out_ << "(exit)\n";
}

void Dump::write(const Code& code) const {
  if (stage_ == DumpStage::Code)
    out_ << to_text(code) << std::endl;  // NOLINT(performance-avoid-endl): the check may be long
}

}  // namespace gpubmc::cli
