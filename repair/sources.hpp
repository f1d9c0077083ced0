// Repair goes back and forth between text and Code. This holds the user's files, finds the place in them of a site of
// Code, and compiles them with edits applied, leaving the files on disk as they are.
#pragma once

#include <deque>
#include <map>

#include "repair/repair.hpp"
#include "repair/statements.hpp"

namespace gpubmc::repair {

enum class Language : uint8_t { Cuda, Hip, OpenCl, C, Cpp };

struct File {
  File(std::string name, std::string contents) : path(std::move(name)), text(std::move(contents)) {}

  std::string path;
  Text text;
  Statements statements;
  std::vector<Branch> branches;
  std::vector<Branch> stand_ins;  // those that depend on __GPUBMC__, and so may not be in the user's own build
  bool is_stand_in = false;       // it is included only from those
  bool is_header = true;

  // Whether an #if within its function encloses the text there.
  bool is_conditional_in_function(size_t offset) const;
  // Whether the user's own build may lack the text there.
  bool is_only_for_checking(size_t offset) const;
  // Whether a word outside comments, or a directive, contains this.
  bool mentions(std::string_view part) const;
};

// A place in one of the user's files.
struct Spot {
  size_t file = 0;
  size_t offset = 0;
  auto operator<=>(const Spot&) const = default;
};

class Sources {
 public:
  // Throws InputError if an input is not source text.
  Sources(frontend::Request request, const Code& code);

  const frontend::Request& request() const { return request_; }
  Language language() const { return language_; }
  const std::deque<File>& files() const { return files_; }
  const File& operator[](size_t file) const { return files_[file]; }

  // The file of a site, if it is one of the user's.
  std::optional<size_t> file_of(const Site& site) const;
  // Of the innermost frame in the user's files.
  std::optional<Spot> spot_of(const SourceMap& source, SiteId site) const;
  // What -D gives the macro, if anything.
  std::optional<std::string> defined_as(std::string_view macro) const;

  const Macros& macros() const { return macros_; }
  // "FILE:LINE"
  std::string where(const Spot& spot) const;
  // The function round the spot, if that text may also be compiled for the host, which has no barriers.
  std::optional<Spot> host_function_round(const Spot& spot) const;
  // The edit that includes the header, if the file needs one.
  std::optional<TextEdit> inclusion_of(const std::string& header, size_t file) const;

  // The program with the edited files in place of those on disk. Throws InputError if the edits do not compile.
  Code load(const std::vector<TextEdit>& edits, Context& context, const LaunchSize* launch = nullptr) const;

 private:
  void add(const std::string& path);
  void follow_includes(size_t file);
  void find_stand_ins();
  std::vector<Activity> activity_of(const Code& code) const;

  frontend::Request request_;
  std::string omissions_;
  Language language_ = Language::Cpp;
  std::deque<File> files_;
  Macros macros_;
  std::multimap<size_t, Spot> included_at_;  // by the file that is included
  std::map<std::string, size_t> by_path_;    // every spelling met, and the canonical one
};

frontend::Request launched(frontend::Request request, const LaunchSize& launch);

// The normalised edits of one file.
std::vector<TextEdit> edits_of(size_t file, std::vector<TextEdit> edits);

template <class SomeCode, class Visit>
void for_each_instruction(SomeCode& code, Visit visit) {
  for (auto& function : code.functions) {
    for (auto& block : function.blocks) {
      for (auto& instruction : block.body) visit(instruction);
    }
  }
}

}  // namespace gpubmc::repair
