#include "repair/asynchronous_idiom.hpp"

#include <algorithm>

namespace gpubmc::repair {
namespace {

constexpr unsigned kMostPendingOfInsertedWait = 3;

}  // namespace

std::string inline_ptx(std::string_view instruction) {
  return "asm volatile(\"" + std::string(instruction) + R"(;" ::: "memory");)";
}

std::string AsynchronousIdiom::statement(const std::string& opcode, std::optional<unsigned> operand) const {
  return wrappers_.call(opcode, operand, spot_)
      .value_or(inline_ptx(operand ? opcode + " " + std::to_string(*operand) : opcode));
}

std::vector<Snippet> AsynchronousIdiom::waits(Queue queue) const {
  const auto has_ptx = [](const File& file) { return file.mentions("cp.async."); };
  const bool uses_primitives = queue == Queue::Copies && (sources_[spot_.file].mentions("__pipeline_") ||
                                                          std::ranges::none_of(sources_.files(), has_ptx));
  const bool has_header = sources_[spot_.file].mentions("__pipeline_");
  const std::string header = uses_primitives && !has_header ? "<cuda_pipeline.h>" : "";
  const std::string stem = queue == Queue::Copies ? "cp.async." : queue == Queue::Bulk ? "cp.async.bulk." : "wgmma.";
  const std::string suffix = queue == Queue::Products ? ".sync.aligned" : "";
  const std::string commit = uses_primitives ? "__pipeline_commit();" : statement(stem + "commit_group" + suffix);

  std::vector<Snippet> snippets{{{.commits = true}, commit, header}};
  for (const bool awaits_writes : {false, true}) {
    if (!awaits_writes && queue != Queue::Bulk) continue;
    const std::string opcode =
        std::string(stem).append(awaits_writes ? "wait_group" : "wait_group.read").append(suffix);
    for (unsigned pending = 0; pending <= kMostPendingOfInsertedWait; ++pending) {
      const std::string wait =
          uses_primitives ? "__pipeline_wait_prior(" + std::to_string(pending) + ");" : statement(opcode, pending);
      Strength strength{.tightness = tightness_of(pending), .awaits_writes = awaits_writes};
      snippets.push_back({strength, wait, header});
      if (pending > 0) continue;
      strength.commits = true;
      const bool has_wait_all = queue == Queue::Copies && !uses_primitives;
      snippets.push_back({strength,
                          has_wait_all ? statement("cp.async.wait_all") : std::string(commit).append(" ").append(wait),
                          header});
    }
  }
  return snippets;
}

std::vector<Snippet> AsynchronousIdiom::grid_waits() const {
  return {{{.tightness = tightness_of(0)},
           wrappers_.call("griddepcontrol.wait", std::nullopt, spot_).value_or("cudaGridDependencySynchronize();")}};
}

std::vector<Snippet> AsynchronousIdiom::proxy_fences() const {
  const std::string stem = "fence.proxy.async";
  const std::optional<std::string> whole = wrappers_.call(stem, std::nullopt, spot_);
  std::vector<Snippet> snippets{{{.spaces = Spaces::All}, statement(stem)}};
  // The model does not tell a block's shared memory from its cluster's, so with clusters the fence names the wider.
  for (const auto& [spaces, suffix] : {std::pair(Spaces::Shared, has_clusters_ ? ".shared::cluster" : ".shared::cta"),
                                       std::pair(Spaces::Global, ".global")}) {
    if (!whole || wrappers_.call(stem + suffix, std::nullopt, spot_))
      snippets.push_back({{.spaces = spaces}, statement(stem + suffix)});
  }
  return snippets;
}

std::vector<Snippet> AsynchronousIdiom::init_fences() const {
  return {{{.commits = true}, statement(std::string(kInitFence))}};
}

}  // namespace gpubmc::repair
