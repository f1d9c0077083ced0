// An edit is made to text but judged on Code, so each candidate must be tied to the instructions that it changes. This
// collects the edit sites with those ties. Each kind of edit has a file, and they share what is declared here.
#pragma once

#include "repair/asynchronous_uses.hpp"
#include "repair/edit_sites.hpp"
#include "repair/idiom.hpp"
#include "repair/sources.hpp"
#include "repair/wrappers.hpp"

namespace gpubmc::repair {

// An instruction that has a slot, and its surroundings in Code.
struct Operation {
  SiteId slot{};
  const Instruction* instruction = nullptr;
  const CodeBlock* block = nullptr;
  unsigned loop_depth = 0;
  bool on_host = false;  // in a program that launches kernels
};

// The inputs of the functions below, and the candidates that they add to.
struct EditSiteCollector {
  const Task& task;
  const Sources& sources;
  const Code& original;
  Context& context;
  Candidates& candidates;
  std::vector<std::string>& notes;
  AsynchronousUses uses;
  Wrappers wrappers{sources};
  Scope widest = Scope::System;                       // the widest scope that can make a difference in this program
  std::map<Spot, std::vector<Operation>> operations;  // by their place in the source, with all inlined copies

  // Drops an edit site that offers no choice, is of a kind that the task excludes, or is not in the user's own build.
  void add(EditSite edit_site);
  // Adds to Candidates::withheld.
  void withhold(const Spot& spot, const std::string& why);
  // Notes the function round the spot there, if it is also the host's.
  bool withholds_for_host(const Spot& spot, const std::string& what);
};

// `original` is the program of the unedited sources. Appends to `notes` what limits the candidates.
Candidates collect_edit_sites(const Task& task, const Sources& sources, const Code& original, Context& context,
                              std::vector<std::string>& notes);

// Orders, scopes and address spaces that the source names.
void add_mode_tokens(EditSiteCollector& collector);
// The orders that the source leaves to the default of seq_cst.
void add_defaults(EditSiteCollector& collector);
// Fences and barriers that can go, or be replaced.
void add_removals(EditSiteCollector& collector);
// The numbers of groups that waits leave pending.
void add_wait_counts(EditSiteCollector& collector);
// Plain accesses that can be made atomic.
void add_promotions(EditSiteCollector& collector);
// Takes away the weaker settings that could allow load buffering, which no check would notice; see thin_air.cpp.
void keep_against_thin_air(EditSiteCollector& collector);

// Whether an instruction can be given the order in those fields.
bool admits(const Slot& slot, unsigned fields, Order order);
// The parenthesis that opens the arguments if a name, which may be qualified, is called at the token; else kNowhere.
size_t arguments_of_call(const Tokens& tokens, size_t at);

}  // namespace gpubmc::repair
