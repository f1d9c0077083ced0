// `check --dump`: what a stage has made of the input, for people who want to see why a check answers as it does.
#pragma once

#include "cli/options/options.hpp"
#include "cli/process/console.hpp"

namespace gpubmc::cli {

enum class DumpStage : uint8_t { None, Code, Program, Smt };

Option dump_option(const std::function<void(DumpStage)>& keep);

// Sets up one check to write the stage, and ends the dump when it goes out of scope. The dump precedes a text report on
// standard output. With any other format it goes to standard error, so that standard output stays one document.
class Dump {
 public:
  // Throws InputError if the engine that was asked for does not have the stage.
  Dump(DumpStage stage, Settings& settings, const Console& console);
  Dump(const Dump&) = delete;
  Dump& operator=(const Dump&) = delete;
  ~Dump();

  void write(const Code& code) const;

 private:
  DumpStage stage_;
  std::ostream& out_;
};

}  // namespace gpubmc::cli
