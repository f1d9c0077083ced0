// Finds the edit sites of a program, one kind to a file.
#pragma once

#include "repair/edit_sites.hpp"
#include "repair/idiom.hpp"
#include "repair/sources.hpp"

namespace gpubmc::repair {

// An instruction with a slot, and where it stands in the user's files.
struct Operation {
  SiteId slot{};
  const Instruction* instruction = nullptr;
  const CodeBlock* block = nullptr;
  unsigned loop_depth = 0;
  bool on_host = false;  // in a program that launches kernels
};

// What the files of this collector share.
struct EditSiteCollector {
  const Task& task;
  const Sources& sources;
  const Code& original;
  Context& context;
  Candidates& candidates;
  std::vector<std::string>& notes;
  Scope widest = Scope::System;  // that can make a difference
  std::map<Spot, std::vector<Operation>> operations;

  void add(EditSite edit_site);
};

// `original` is the program of the unedited sources. Appends to `notes` what limits the candidates.
Candidates collect_edit_sites(const Task& task, const Sources& sources, const Code& original, Context& context,
                              std::vector<std::string>& notes);

// Orders, scopes and address spaces that the source names.
void add_mode_tokens(EditSiteCollector& collector);
// Those that it leaves to a default.
void add_defaults(EditSiteCollector& collector);
// Fences and barriers that can go, or be replaced.
void add_removals(EditSiteCollector& collector);
// Plain accesses that can be made atomic.
void add_promotions(EditSiteCollector& collector);
// Takes away the weaker settings that may let a read take its value from a write that it precedes.
void keep_against_thin_air(EditSiteCollector& collector);

// Whether an instruction can be given the order in those fields.
bool admits(const Slot& slot, unsigned fields, Order order);
// The parenthesis that opens the arguments if a name, which may be qualified, is called at the token; else kNowhere.
size_t arguments_of_call(const Tokens& tokens, size_t at);

}  // namespace gpubmc::repair
