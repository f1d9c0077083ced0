#include "solver/residency/writer.hpp"

#include <utility>

#include "core/ir/device_functions.hpp"
#include "core/support/errors.hpp"

namespace gpubmc::residency {
namespace {

constexpr uint64_t kWordBytes = 4;
constexpr uint64_t kBytesOfLaunch = 2 * kWordBytes;

SiteId first_site(const Code& code, const Function& kernel) {
  SiteId first = kNone<SiteId>;
  for_each_instruction(kernel, [&](const Instruction& instruction) {
    if (first == kNone<SiteId>) first = code.source.user_site(instruction.site);
  });
  return first;
}

}  // namespace

Writer::Writer(const Code& original, uint32_t places) : Builder(""), original(original), places(places) {
  code() = original;
}

// By index, since `replace` adds functions.
void Writer::rewrite(const Rewrite& replace) {
  for (size_t function = 0; function < original.functions.size(); ++function) {
    for (size_t block = 0; block < original.functions[function].blocks.size(); ++block) {
      std::vector<Instruction> body;
      for (const Instruction& instruction : std::exchange(code().functions[function].blocks[block].body, {}))
        replace(instruction, body);
      code().functions[function].blocks[block].body = std::move(body);
    }
  }
}

void Writer::begin_kernels(const std::function<void(SiteId)>& body) {
  for (const FunctionId kernel : kernels()) {
    const SiteId site = first_site(original, original[kernel]);
    const Operand begin = function("__gpubmc_begin", [&] { if_then(lacks_places(), [&] { body(site); }); });
    std::vector<Instruction>& start = code().functions[index(kernel)].blocks[0].body;
    start.insert(start.begin(), call_of(begin, site));
  }
}

Code Writer::finished() {
  for (Site& site : std::span(code().source.sites).subspan(original.source.sites.size())) site.is_user = false;
  finish(code());
  return std::move(code());
}

std::set<FunctionId> Writer::kernels() const {
  std::set<FunctionId> kernels;
  std::set<FunctionId> called;
  for_each_instruction(original, [&](const Instruction& invocation) {
    if (!is_invocation(invocation.op)) return;
    const Operand& callee = invocation.operands[0];
    if (invocation.op == Op::Launch && callee.is_register)
      throw InputError(original.source.where(invocation.site) + ": the kernel of this launch is not a constant");
    if (!callee.is_register) (invocation.op == Op::Launch ? kernels : called).insert(original.function_at(callee.bits));
  });
  kernels.erase(kNone<FunctionId>);
  for (const FunctionId kernel : kernels) {
    if (called.contains(kernel)) throw InputError("`" + original[kernel].name + "` is both launched and called");
  }
  return kernels;
}

Operand Writer::volume(std::span<const Operand> extents) {
  Operand product = i64(1);
  for (const Operand& extent : extents.first(3)) product = compute(Op::Mul, product, resize(extent, 64));
  return product;
}

Operand Writer::volume(Position size) {
  return volume(Operands{position(size, 0), position(size, 1), position(size, 2)});
}

Operand Writer::is_first_thread() {
  Operand any = i32(0);
  for (unsigned axis = 0; axis < 3; ++axis) any = compute(Op::Or, any, position(Position::ThreadIndex, axis));
  return compute(Op::Eq, any, i32(0));
}

Builder::Pointer Writer::words_for_launches() { return global("__gpubmc_places", kBytesOfLaunch << 32); }

Builder::Pointer Writer::word_of(Pointer words, Operand launch, unsigned which) {
  const Operand first = compute(Op::Mul, resize(resize(launch, 32), 64), i64(kBytesOfLaunch));
  return advance(words, compute(Op::Add, first, i64(which * kWordBytes)));
}

Instruction call_of(Operand function, SiteId site, std::span<const Operand> arguments) {
  Instruction call{.op = Op::Call, .operands = {function}, .site = site};
  call.operands.insert(call.operands.end(), arguments.begin(), arguments.end());
  return call;
}

}  // namespace gpubmc::residency
