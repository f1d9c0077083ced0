// Explains failed assertions and invalid accesses, which include bad frees and uses after free.
#include <fmt/format.h>

#include <algorithm>

#include "report/explain/explain.hpp"

namespace gpubmc::report {
namespace {

struct FaultDescription {
  std::string message;
  std::string action;
  Cause cause;
};

CallStack declaration(const Narrator& narrator, const ObjectInfo& object) {
  if (object.allocated_at != kNone<SiteId>) return narrator.stack(object.allocated_at);
  if (object.variable == kNone<VariableId>) return {};
  return narrator.stack(narrator.code().source[object.variable].site);
}

std::string extent(const Narrator& narrator, const ObjectInfo& object) {
  const SourceMap& source = narrator.code().source;
  const uint64_t size = object.size.value_or(0);
  const TypeId type = object.variable == kNone<VariableId> ? kNone<TypeId> : source[object.variable].type;
  const TypeId element = type == kNone<TypeId> ? type : source[type].element;
  if (element == kNone<TypeId> || source[element].size == 0 || size % source[element].size != 0) {
    return counted(size, "byte");
  }
  return fmt::format("{} ({})", counted(size / source[element].size, "element"), counted(size, "byte"));
}

FaultDescription bad_free(const Narrator& narrator, const Event& attempt) {
  const std::string target = narrator.object(attempt.object);
  return {"invalid free",
          attempt.offset == 0 ? "frees " + target : fmt::format("frees byte {} of {}", attempt.offset, target),
          {"bad-free", "only the start of an allocation on the heap can be freed"}};
}

FaultDescription wrong_free(const Narrator& narrator, const Event& attempt, const ObjectInfo& object) {
  constexpr std::array kPairs{"malloc or its kin, and only free", "new, and only delete", "new[], and only delete[]",
                              "the CUDA or HIP runtime, and only the matching call of that runtime"};
  const std::string target = narrator.object(attempt.object);
  const char* side = object.home.kind == Home::Kind::Host ? " on the host" : " on the same device";
  return {fmt::format("{} is freed in the wrong way", target),
          "frees " + target,
          {"wrong-free",
           fmt::format("it comes from {}{} frees it", kPairs.at(static_cast<size_t>(object.allocator)),
                       object.allocator == Allocator::Runtime ? "" : side),
           declaration(narrator, object)}};
}

FaultDescription unreachable(const Narrator& narrator, const Event& attempt, const ObjectInfo& object,
                             const std::string& action) {
  const std::string target = narrator.object(attempt.object);
  const auto because = [&](const std::string& message, const std::string& why) {
    return FaultDescription{message, action, {"unreachable", why, declaration(narrator, object)}};
  };
  if (object.home.kind == Home::Kind::Nowhere) {
    return because(fmt::format("access to the device's variable {} by its address on the host", target),
                   "on the host the name is only a symbol, for cudaMemcpyToSymbol, cudaMemcpyFromSymbol and "
                   "cudaGetSymbolAddress");
  }
  if (object.home.kind == Home::Kind::Host) {
    return because(fmt::format("a kernel accesses {}, which is in the host's pageable memory", target),
                   "a device reaches the host's memory only if that is pinned, registered or managed, unless the "
                   "system has pageable memory access");
  }
  const bool is_of_kernel = object.storage == Storage::Heap && object.allocator != Allocator::Runtime;
  const char* only_there = "what a kernel allocates can be used only by kernels on the same device";
  if (!narrator.execution().grid_of(attempt.thread).on_device) {
    return because(fmt::format("the host accesses {}, which is in a device's memory", target),
                   is_of_kernel ? only_there : "the host reaches a device's memory only by a copy, such as cudaMemcpy");
  }
  return because(fmt::format("a kernel accesses {}, which is in the memory of another device", target),
                 is_of_kernel ? only_there
                              : fmt::format("device {} has not been given peer access to this memory of device {}",
                                            narrator.execution().grid_of(attempt.thread).device, object.home.device));
}

FaultDescription foreign(const Narrator& narrator, const ThreadState& state, const ObjectInfo& object,
                         const std::string& action) {
  const bool shared = object.storage == Storage::Shared;
  if (shared && object.cluster != 0) {
    const bool is_in_cluster = object.cluster == state.place.cluster;
    return {is_in_cluster ? "access to another block's shared memory by an instruction for the block's own"
                          : "access to the shared memory of a block outside the cluster",
            action,
            {"foreign",
             fmt::format("this copy belongs to {}, {}", narrator.block(object.owner),
                         is_in_cluster ? "and only that block can use it in this way"
                                       : "and only the blocks of its cluster can reach it"),
             declaration(narrator, object)}};
  }
  const std::string owner =
      narrator.execution().threads.contains(object.owner) ? narrator.thread(object.owner).text : "another thread";
  return {
      shared ? "access to another block's shared memory" : "access to another thread's local variable",
      action,
      {"foreign",
       fmt::format("this copy belongs to {}{}, and is out of reach for others", shared ? "the block of " : "", owner),
       declaration(narrator, object)}};
}

std::string_view describe(StateSpaces spaces) {
  switch (spaces) {
    case StateSpaces::Shared: return "shared memory";
    case StateSpaces::GlobalOrShared: return "global or shared memory";
    case StateSpaces::Local: return "a thread's local memory";
    case StateSpaces::Constant: return "constant memory";
    default: return "global memory";
  }
}

// Op::InBlock gives the null object for a rank that the cluster lacks, and the offset stays that of the variable.
bool maps_ranks(const Code& code) {
  return std::ranges::any_of(code.functions, [](const Function& function) {
    return std::ranges::any_of(function.blocks, [](const CodeBlock& block) {
      return std::ranges::any_of(block.body, [](const Instruction& instruction) {
        return instruction.op == Op::InBlock && instruction.operands[1] != Operand::constant(0, 32);
      });
    });
  });
}

FaultDescription describe_fault(const Narrator& narrator, const ThreadState& state) {
  const Event& attempt = state.attempt;
  const std::string_view access = attempt.kind == EventKind::Read ? "read" : "write";
  const std::string through = fmt::format("{}s {} through", access, counted(attempt.size, "byte"));
  if (state.fault == Fault::BadCall) {
    return {"call through an invalid pointer",
            "calls through a pointer",
            {"bad-call", "the pointer does not point to a function of this type"}};
  }
  if (state.fault == Fault::Misuse)
    return {state.message, "gets here", {"undefined", "the behaviour of this is undefined"}};
  if (state.fault == Fault::BadFree) return bad_free(narrator, attempt);
  if (state.fault == Fault::WrongFree) return wrong_free(narrator, attempt, *narrator.info(attempt.object));
  if (state.fault == Fault::Null && state.place.device != kHostDevice && maps_ranks(narrator.code())) {
    return {fmt::format("{} through a null pointer, or to a block outside the cluster", access),
            through + " such a pointer",
            {"null", "the pointer is null, or was mapped to a rank that the cluster does not have"}};
  }
  if (state.fault == Fault::Null) {
    return {fmt::format("{} through a null pointer", access),
            through + " a null pointer",
            {"null", fmt::format("the address is {:#x}", static_cast<uint64_t>(attempt.offset))}};
  }
  const ObjectInfo* object = narrator.info(attempt.object);
  if (state.fault == Fault::Wild || object == nullptr) {
    return {
        fmt::format("{} through an invalid pointer", access),
        through + " an invalid pointer",
        {"wild", "the pointer points to no variable or allocation; it may be uninitialised or made from an integer"}};
  }
  const std::string target = narrator.object(attempt.object);
  const std::string action = fmt::format("{}s {}", access, narrator.element(attempt));
  if (state.fault == Fault::Unreachable) return unreachable(narrator, attempt, *object, action);
  if (state.fault == Fault::Foreign) return foreign(narrator, state, *object, action);
  if (state.fault == Fault::ReadOnly) {
    return {
        "write to read-only memory", action, {"read-only", target + " is constant", declaration(narrator, *object)}};
  }
  if (state.fault == Fault::WrongStateSpace) {
    return {fmt::format("{} of {} by an instruction for another kind of memory", access, target),
            action,
            {"state-space",
             fmt::format("this instruction works only on {}, and {} is in {}", describe(state.allowed), target,
                         describe(state_spaces_of(*object))),
             declaration(narrator, *object)}};
  }
  if (state.fault == Fault::Misaligned) {
    return {fmt::format("misaligned {} of {}", access, target),
            action,
            {"misaligned",
             fmt::format("offset {} is not a multiple of the alignment that this access needs", attempt.offset)}};
  }
  return {
      fmt::format("out-of-bounds {} of {}", access, narrator.element(attempt)),
      action,
      {"out-of-bounds", fmt::format("{} has {}", target, extent(narrator, *object)), declaration(narrator, *object)}};
}

Explanation use_after_free(const Narrator& narrator, const Finding& finding) {
  const Event& use = narrator.execution()[finding.events[0]];
  const Event& free = narrator.execution()[finding.events[1]];
  const std::string target = narrator.object(free.object);
  Explanation result{.sites = {narrator.step(finding.events[0]), narrator.step(finding.events[1])}};
  if (use.kind == EventKind::Free) {
    result.message = "double free of " + target;
    result.causes.push_back({"double-free", "an allocation can be freed only once"});
    return result;
  }
  result.message = fmt::format("use of {} after it is freed", target);
  result.causes.push_back(finding.events[1] < finding.events[0]
                              ? Cause{"use-after-free", "the access comes after the memory is freed"}
                              : Cause{"unordered-free", "nothing makes the access happen before the memory is freed"});
  return result;
}

}  // namespace

Explanation explain_assertion(const Narrator& narrator, const Finding& finding) {
  const std::string& message = narrator.execution().threads.at(finding.threads[0]).message;
  return {.message = message.empty() ? "an assertion fails" : message,
          .sites = {narrator.stopped(finding.threads[0], "fails here")}};
}

Explanation explain_invalid_access(const Narrator& narrator, const Finding& finding) {
  if (!finding.events.empty()) return use_after_free(narrator, finding);
  const ThreadState& state = narrator.execution().threads.at(finding.threads[0]);
  const FaultDescription words = describe_fault(narrator, state);
  Explanation result{
      .message = words.message, .sites = {narrator.stopped(finding.threads[0], words.action)}, .causes = {words.cause}};
  const ObjectInfo* object = narrator.info(state.attempt.object);
  if (state.fault == Fault::OutOfBounds && object != nullptr && object->storage == Storage::Shared &&
      object->size == 0) {
    result.hints.emplace_back("the launch has no dynamic shared memory; give its size with --shared-bytes");
  }
  return result;
}

}  // namespace gpubmc::report
