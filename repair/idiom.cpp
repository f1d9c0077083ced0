#include "repair/idiom.hpp"

#include <algorithm>

#include "repair/vocabulary.hpp"

namespace gpubmc::repair {
namespace {

constexpr const char* kLibcu = "<cuda/atomic>";

std::string by_scope(Scope scope, const char* block, const char* device, const char* system) {
  return scope == Scope::Block ? block : scope == Scope::Device ? device : system;
}

std::string c11(Order order) { return "memory_order_" + std::string(name(order)); }
std::string libcu(Scope scope) { return "cuda::thread_scope_" + std::string(name(scope)); }
std::string opencl(Scope scope) { return "memory_scope_" + by_scope(scope, "work_group", "device", "all_svm_devices"); }

std::string builtin(Order order) {
  std::string text = "__ATOMIC_" + std::string(name(order));
  for (char& c : text) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return text;
}

std::string flags(Spaces spaces) {
  if (spaces == Spaces::All) return "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE";
  return spaces == Spaces::Shared ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
}

bool has_ptx(const File& file) {
  return std::ranges::any_of(file.text.tokens(), [](const Token& token) {
    return token.is_string() && !ptx_instructions(token.text).empty();
  });
}

std::optional<std::string> opencl_atomic_type(const Lvalue& object) {
  const std::string& type = object.type;
  if (object.width != 32 && object.width != 64) return std::nullopt;
  if (type == "float" || type == "double") return "atomic_" + type;
  if (type.empty() || (type.find("int") == kNowhere && type.find("long") == kNowhere && type != "unsigned"))
    return std::nullopt;
  return std::string("atomic_") + (type.starts_with('u') ? "u" : "") + (object.width == 32 ? "int" : "long");
}

}  // namespace

Idiom::Idiom(const Sources& sources, size_t file, Scope widest, bool has_clusters)
    : sources_(sources),
      language_(sources.language()),
      widest_(widest),
      has_clusters_(has_clusters),
      style_(style_of(sources[file])) {}

Idiom::Style Idiom::style_of(const File& file) const {
  const std::string standard = sources_.request().standard.value_or("");
  switch (language_) {
    case Language::Cuda:
      if (file.mentions("cuda/atomic") || file.mentions("cuda/std/atomic") || file.mentions("thread_scope_"))
        return file.mentions("__threadfence") && !file.mentions("memory_order") ? Style::Threadfence : Style::Libcu;
      return has_ptx(file) && !file.mentions("__threadfence") ? Style::Ptx : Style::Threadfence;
    case Language::Hip:
      return file.mentions("__builtin_amdgcn_fence") ||
                     (file.mentions("__hip_atomic") && !file.mentions("__threadfence"))
                 ? Style::Amd
                 : Style::Threadfence;
    case Language::OpenCl: return standard.find("1.") != kNowhere ? Style::OldOpenCl : Style::OpenCl;
    case Language::C:
      return file.mentions("stdatomic.h") || file.mentions("memory_order") ? Style::C11 : Style::Builtins;
    case Language::Cpp: break;
  }
  return file.mentions("<atomic>") || file.mentions("memory_order") ? Style::Cpp11 : Style::Builtins;
}

std::vector<Scope> Idiom::scopes(bool on_host) const {
  if (language_ == Language::C || language_ == Language::Cpp) return {Scope::Ambient};
  if (on_host) return {Scope::System};
  std::vector<Scope> scopes{Scope::Block, Scope::Device};
  if (widest_ == Scope::System) scopes.push_back(Scope::System);
  return scopes;
}

std::optional<Snippet> Idiom::fence(const Strength& strength) const {
  const Order order = strength.order;
  const Scope scope = strength.scope;
  const Spaces spaces = strength.spaces;
  const auto snippet = [&](const std::string& text, const char* header = "") {
    return Snippet{strength, text + ";", header};
  };
  if (spaces != Spaces::All && language_ != Language::OpenCl) return std::nullopt;
  // A program that names no order is in the style of OpenCL 1.x, so it gets mem_fence wherever that suffices.
  const auto names_order = [](const File& file) { return file.mentions("memory_order"); };
  const bool is_old = style_ == Style::OpenCl && scope == Scope::Block && order != Order::SeqCst &&
                      std::ranges::none_of(sources_.files(), names_order);
  // Only PTX has a fence for a cluster in every toolkit that has clusters.
  switch (is_old ? Style::OldOpenCl : scope == Scope::Cluster ? Style::Ptx : style_) {
    case Style::Threadfence:
      if (order != Order::SeqCst) return std::nullopt;
      return snippet("__threadfence" + by_scope(scope, "_block", "", "_system") + "()");
    case Style::Libcu:
      return snippet("cuda::atomic_thread_fence(cuda::" + c11(order) + ", " + libcu(scope) + ")", kLibcu);
    case Style::Ptx: {
      const ptx_opcode::Opcode ptx_fence("fence");
      if (std::ranges::count(ptx_fence.portable_orders(), order) == 0) return std::nullopt;
      return snippet("asm volatile(\"" + ptx_fence.with_ordering(order, scope) + R"(;" ::: "memory"))");
    }
    case Style::Amd:
      return snippet("__builtin_amdgcn_fence(" + builtin(order) + ", \"" + by_scope(scope, "workgroup", "agent", "") +
                     "\")");
    case Style::OldOpenCl:
      if (scope != Scope::Block || order != Order::AcqRel) return std::nullopt;
      return snippet("mem_fence(" + flags(spaces) + ")");
    case Style::OpenCl:
      return snippet("atomic_work_item_fence(" + flags(spaces) + ", " + c11(order) + ", " + opencl(scope) + ")");
    case Style::C11: return snippet("atomic_thread_fence(" + c11(order) + ")", "<stdatomic.h>");
    case Style::Cpp11: return snippet("std::atomic_thread_fence(std::" + c11(order) + ")", "<atomic>");
    case Style::Builtins: break;
  }
  return snippet("__atomic_thread_fence(" + builtin(order) + ")");
}

std::vector<Snippet> Idiom::fences(bool on_host) const {
  std::vector<Snippet> snippets;
  if (on_host && !fences_suit_host()) return snippets;
  std::vector<Scope> offered = scopes(on_host);
  if (has_clusters_ && !on_host && language_ == Language::Cuda) offered.push_back(Scope::Cluster);
  for (const Scope scope : offered) {
    for (const Order order : {Order::Acquire, Order::Release, Order::AcqRel, Order::SeqCst}) {
      for (const Spaces spaces : {Spaces::Shared, Spaces::Global, Spaces::All}) {
        if (auto snippet = fence({order, scope, spaces})) snippets.push_back(std::move(*snippet));
      }
    }
  }
  return snippets;
}

std::vector<Snippet> Idiom::barriers() const {
  std::vector<Snippet> snippets;
  if (language_ == Language::Cuda)
    snippets.push_back({{.spaces = Spaces::All, .extent = BarrierExtent::Warp}, "__syncwarp();"});
  if (language_ == Language::Cuda || language_ == Language::Hip)
    snippets.push_back({{.spaces = Spaces::All, .extent = BarrierExtent::Block}, "__syncthreads();"});
  if (language_ != Language::OpenCl) return snippets;
  for (const Spaces spaces : {Spaces::Shared, Spaces::Global, Spaces::All})
    snippets.push_back({{.spaces = spaces, .extent = BarrierExtent::Block}, "barrier(" + flags(spaces) + ");"});
  return snippets;
}

std::optional<Idiom::Call> Idiom::atomic(std::string_view operation, const Lvalue& object, Order order,
                                         Scope scope) const {
  const std::string name(operation);
  const std::string address = object.text.starts_with('*') ? object.text.substr(1) : "&" + object.text;
  const std::string comma = operation == "load" ? "" : ", ";
  if (language_ == Language::Cuda) {
    // Unary plus drops the qualifiers, and keeps a type that is at least as wide as int.
    if (object.type.empty() && object.width < 32) return std::nullopt;
    const std::string type = object.type.empty() ? "decltype(+" + object.text + ")" : object.type;
    const std::string reference = object.is_qualified ? "const_cast<" + type + "&>(" + object.text + ")" : object.text;
    return Call{"cuda::atomic_ref<" + type + ", " + libcu(scope) + ">(" + reference + ")." + name + "(",
                comma + "cuda::" + c11(order) + ")", kLibcu};
  }
  if (language_ == Language::Hip) {
    return Call{
        "__hip_atomic_" + name + "(" + address + comma,
        ", " + builtin(order) + ", __HIP_MEMORY_SCOPE_" + by_scope(scope, "WORKGROUP", "AGENT", "SYSTEM") + ")"};
  }
  if (language_ == Language::OpenCl) {
    const std::optional<std::string> type = opencl_atomic_type(object);
    if (!type || style_ == Style::OldOpenCl) return std::nullopt;
    const std::string space = object.address_space.empty() ? "" : object.address_space + " ";
    return Call{"atomic_" + name + "_explicit((volatile " + space + *type + " *)" + address + comma,
                ", " + c11(order) + ", " + opencl(scope) + ")"};
  }
  if (object.type == "float" || object.type == "double") return std::nullopt;
  return Call{"__atomic_" + name + (name.starts_with("fetch") ? "(" : "_n(") + address + comma,
              ", " + builtin(order) + ")"};
}

}  // namespace gpubmc::repair
