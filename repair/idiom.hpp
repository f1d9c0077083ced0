// Inserted code must compile in its file and should look like its neighbours. This chooses, from the language and from
// what the file already uses, how a fence, a barrier and an atomic access are written.
#pragma once

#include "repair/edit_sites.hpp"
#include "repair/sources.hpp"

namespace gpubmc::repair {

// A statement that can be inserted.
struct Snippet {
  Strength strength;
  std::string text;
  std::string header;  // the one that it needs, if any, with its brackets
};

// The lvalue of the source that is to be accessed atomically.
struct Lvalue {
  std::string text;
  std::string type;           // without qualifiers; empty if its declaration was not found
  std::string address_space;  // in OpenCL, if known
  bool is_qualified = false;  // it may be const or volatile
  unsigned width = 32;
};

class Idiom {
 public:
  Idiom(const Sources& sources, size_t file, Scope widest, bool has_clusters = false);

  // Whole statements. A scope of Ambient is whatever the annotations say there.
  std::vector<Snippet> fences(bool on_host) const;
  std::vector<Snippet> barriers() const;
  // Whether its fences also compile for the host.
  bool fences_suit_host() const { return style_ == Style::Libcu; }

  std::vector<Scope> scopes(bool on_host) const;
  // The call of `load`, `store` or `fetch_add` and its kin, in two parts between which the operand goes, if there is
  // one. None if the language has no such call.
  struct Call {
    std::string open;
    std::string close;
    std::string header;
  };
  std::optional<Call> atomic(std::string_view operation, const Lvalue& object, Order order, Scope scope) const;

 private:
  enum class Style : uint8_t { Threadfence, Libcu, Ptx, Amd, OldOpenCl, OpenCl, C11, Cpp11, Builtins };

  Style style_of(const File& file) const;
  std::optional<Snippet> fence(const Strength& strength) const;

  const Sources& sources_;
  Language language_;
  Scope widest_;
  bool has_clusters_;
  Style style_;
};

}  // namespace gpubmc::repair
