// How a commit, a wait, a proxy fence and an init fence are written: by the user's own wrapper if there is one, else as
// inline PTX, or with the `__pipeline` primitives in a program that makes its copies without PTX.
#pragma once

#include "repair/idiom.hpp"
#include "repair/wrappers.hpp"

namespace gpubmc::repair {

class AsynchronousIdiom {
 public:
  AsynchronousIdiom(const Sources& sources, const Wrappers& wrappers, const Spot& spot, bool has_clusters)
      : sources_(sources), wrappers_(wrappers), spot_(spot), has_clusters_(has_clusters) {}

  std::vector<Snippet> waits(Queue queue) const;
  std::vector<Snippet> grid_waits() const;
  std::vector<Snippet> proxy_fences() const;
  std::vector<Snippet> init_fences() const;

 private:
  std::string statement(const std::string& opcode, std::optional<unsigned> operand = std::nullopt) const;

  const Sources& sources_;
  const Wrappers& wrappers_;
  Spot spot_;
  bool has_clusters_;
};

inline constexpr std::string_view kInitFence = "fence.mbarrier_init.release.cluster";

// The `asm` statement of one instruction.
std::string inline_ptx(std::string_view instruction);

}  // namespace gpubmc::repair
