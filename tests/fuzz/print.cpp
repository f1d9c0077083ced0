// A fuzzer's program as CUDA source: to be read when it fails, and to be compiled to cover the frontend.
#include <fmt/format.h>

#include "tests/fuzz/program.hpp"

namespace gpubmc::fuzz {
namespace {

using Kind = Statement::Kind;

constexpr std::array kOperations{"add", "sub",  "mul",  "udiv", "sdiv", "urem", "srem", "and", "or", "xor",
                                 "shl", "lshr", "ashr", "eq",   "ne",   "ult",  "ule",  "slt", "sle"};

std::string text(const Expression& e) {
  const std::array<std::string, 4> bases{"", fmt::format("r{}", e.reg), "self", "threadIdx.x"};
  std::string sum = bases[static_cast<size_t>(e.base)];
  if (!sum.empty() && e.times != 1) sum += fmt::format(" * {}", e.times);
  if (sum.empty() || e.plus != 0)
    sum = sum.empty() ? fmt::format("{}u", e.plus) : fmt::format("({} + {})", sum, e.plus);
  return e.modulus == 0 ? sum : fmt::format("{} % {}", sum, e.modulus);
}

std::string text(const Condition& c) {
  return fmt::format("{} {} {}", text(c.left), std::array{"==", "!=", "<", ">="}[static_cast<size_t>(c.test)],
                     text(c.right));
}

std::string text(Order order) { return fmt::format("cuda::memory_order_{}", name(order)); }
std::string text(Scope scope) { return fmt::format("cuda::thread_scope_{}", name(scope)); }
std::string text(Spaces spaces) { return std::array{"NONE", "GLOBAL", "LOCAL", ""}[static_cast<size_t>(spaces)]; }
std::string type(const Address& address) { return fmt::format("u{}", 8 * address.size); }

std::string text(const Address& a) {
  const std::array regions{"flags", "data", "tile", "heap", "stack"};
  std::string region = regions[static_cast<size_t>(a.region)];
  if (a.wanders) region = fmt::format("(r0 == 0 ? {} : data)", region);
  return fmt::format("AT({}, {}[{}], {})", type(a), region, text(a.cell), a.byte);
}

std::string method(Update update) {
  switch (update) {
    case Update::Exchange: return "exchange";
    case Update::Or: return "fetch_or";
    case Update::UMax: return "fetch_max";
    case Update::And: return "fetch_and";
    case Update::Xor: return "fetch_xor";
    case Update::Sub: return "fetch_sub";
    case Update::Inc: return "fetch_inc";
    default: return "fetch_add";
  }
}

std::string access(const Statement& s) {
  const AccessMode& mode = s.mode;
  if (!is_atomic(mode.order)) {
    return s.kind == Kind::Load ? fmt::format("r{} = {};", s.reg, text(s.address))
                                : fmt::format("{} = {};", text(s.address), text(s.value));
  }
  const std::string ref =
      fmt::format("cuda::atomic_ref<{}, {}>({})", type(s.address), text(mode.scope), text(s.address));
  if (s.kind == Kind::Load) return fmt::format("r{} = {}.load({});", s.reg, ref, text(mode.order));
  if (s.kind == Kind::Store) return fmt::format("{}.store({}, {});", ref, text(s.value), text(mode.order));
  if (s.kind == Kind::Update) {
    return fmt::format("r{} = {}.{}({}, {}{});", s.reg, ref, method(s.update), text(s.value), text(mode.order),
                       mode.is_reduction ? ", REDUCTION" : "");
  }
  return fmt::format("{{ {} old = {}; bool won = {}.compare_exchange_{}(old, {}, {}, {}); r{} = {}; }}",
                     type(s.address), text(s.condition.right), ref, mode.weak ? "weak" : "strong", text(s.value),
                     text(mode.order), text(mode.failure_order), s.reg, s.flag ? "!won" : "old");
}

std::string simple(const Statement& s) {
  const std::string spaces = text(s.mode.spaces);
  switch (s.kind) {
    case Kind::Fence:
      return fmt::format("cuda::atomic_thread_fence({}, {}{}{});", text(s.mode.order), text(s.mode.scope),
                         spaces.empty() ? "" : ", ", spaces);
    case Kind::Barrier: return fmt::format("{}({});", s.flag ? "sync_grid_or_host_block" : "__syncthreads", spaces);
    case Kind::WarpBarrier: return fmt::format("__syncwarp({:#x});", s.value.plus);
    case Kind::Count:
      return fmt::format("r{} = {}{});", s.reg, s.flag ? "__ballot_sync(~0u, " : "__syncthreads_count(", text(s.value));
    case Kind::Shuffle:
      return fmt::format("r{} = __shfl_sync(~0u, {}, {});", s.reg, text(s.value), text(s.condition.right));
    case Kind::Unknown: return fmt::format("r{} = any_up_to({});", s.reg, s.value.plus);
    case Kind::Compute:
      return fmt::format("r{} = {}{}({}, {});", s.reg, kOperations[static_cast<size_t>(s.op)], 8 * s.address.size,
                         text(s.condition.left), text(s.value));
    case Kind::SetScope: return fmt::format("ambient = {};", text(s.mode.scope));
    case Kind::Allocate: return "heap = calloc();";
    case Kind::Publish: return fmt::format("published.store(heap, {}, {});", text(s.mode.order), text(s.mode.scope));
    case Kind::Fetch:
      return fmt::format("heap = published.load({}, {}); r{} = heap != 0;", text(s.mode.order), text(s.mode.scope),
                         s.reg);
    case Kind::Free: return "free(heap);";
    case Kind::Assert: return fmt::format("assert({});", text(s.condition));
    case Kind::Assume: return fmt::format("__builtin_assume({});", text(s.condition));
    case Kind::Exit: return "return;";
    case Kind::Break: return "break;";
    default:
      return access(s) + (s.mode.is_non_coherent  ? "  // non-coherent"
                          : s.mode.stays_in_space ? "  // in its own space"
                                                  : "");
  }
}

std::string text(const Statements& statements, unsigned depth, bool in_loop = false) {
  std::string out;
  const auto line = [&](const std::string& content) { out += std::string(size_t{2} * depth, ' ') + content + "\n"; };
  for (const Statement& s : statements) {
    if (s.kind < Kind::If) {
      if (s.kind != Kind::Break || in_loop) line(simple(s));
      continue;
    }
    if (s.kind == Kind::If) line(fmt::format("if ({}) {{", text(s.condition)));
    if (s.kind == Kind::Repeat) line(fmt::format("for (u32 i = 0, n = {}; i < n; ++i) {{", text(s.value)));
    if (s.kind == Kind::Spin) line("do {");
    if (s.kind == Kind::Spawn) line("spawn {");
    if (s.kind == Kind::Call) line("[&]() __attribute__((noinline)) {");
    out += text(s.body, depth + 1, s.kind == Kind::If ? in_loop : s.kind <= Kind::Spin);
    if (!s.otherwise.empty()) line(s.kind == Kind::If ? "} else {" : "} meanwhile {");
    out += text(s.otherwise, depth + 1, in_loop);
    if (s.kind == Kind::Spin) {
      line(fmt::format("}} while ({});", text(s.condition)));
    } else {
      line(s.kind == Kind::Call ? "}();" : s.kind == Kind::Spawn && s.flag ? "} join;" : "}");
    }
  }
  return out;
}

bool has_host_code(const Program& p) {
  return !p.on_device || p.launches > 1 || !p.before.empty() || !p.during.empty() || !p.after.empty();
}

std::string host_code(const Program& p) {
  std::string start = fmt::format("  kernel<<<{}, {}>>>();\n", p.blocks, p.threads);
  if (p.launches > 1) start += (p.launches_overlap ? "" : "  join_all();\n") + start;
  if (!p.on_device) {
    start = fmt::format("  spawn_host_threads(kernel, {} blocks of {}, {} blocks to a device);\n", p.blocks, p.threads,
                        p.blocks_per_device);
  }
  return "\nint main() {\n" + text(p.before, 1) + start + text(p.during, 1) + "  join_all();\n" + text(p.after, 1) +
         "}\n";
}

}  // namespace

bool is_cuda(const Program& program) {
  const auto is_foreign = [](const Statement& s) {
    const bool has_mask = (s.kind == Kind::Fence || s.kind == Kind::Barrier) && s.mode.spaces != Spaces::All;
    const bool exits_in_call =
        s.kind == Kind::Call && any_statement(s.body, [](auto& t) { return t.kind == Kind::Exit; });
    return has_mask || (s.kind == Kind::Barrier && s.flag) || exits_in_call || s.update == Update::Inc ||
           s.mode.scope == Scope::Warp || s.mode.is_reduction || s.mode.is_non_coherent || s.mode.stays_in_space ||
           s.kind == Kind::Unknown || s.kind == Kind::Compute;
  };
  return !has_host_code(program) && !program.flips_alignment && !program.has_input && !program.is_unbounded &&
         program.spacing == kCellBytes && !uses(program, Region::Heap) && !any_statement(program, is_foreign) &&
         (program.warp_size == 32 || !(has(program, Kind::Shuffle) || has(program, Kind::Count)));
}

std::string print(const Program& p) {
  std::string out = fmt::format("// --grid {} --block {} --warp-size {} --model {}{}\n", p.blocks, p.threads,
                                p.warp_size, name(p.model), p.allow_early_exit ? " --allow-early-exit" : "");
  out += fmt::format(R"(#include <assert.h>
#include <cuda/atomic>
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;
#define AT(type, cell, byte) (*(type*)((char*)&cell + byte))
__device__ u64 flags[{0}], data[{0}], out[{1}];

__global__ void kernel() {{
  u32 self = blockIdx.x * blockDim.x + threadIdx.x, r0 = 0, r1 = 0, r2 = 0;
  if (blockDim.x == 0) out[0] = flags[0] + data[0];  // keeps the variables in the program
)",
                     kCells, kMaxThreads);
  if (uses(p, Region::Shared)) out += fmt::format("  __shared__ u64 tile[{}];\n", kCells);
  if (uses(p, Region::Stack)) out += fmt::format("  u64 stack[{}] = {{}};\n", kCells);
  if (p.spacing != kCellBytes) out += fmt::format("  // the cells of an array are {} bytes apart\n", p.spacing);
  if (p.flips_alignment) out += "  // the block's barriers meet from any call, and a warp's only at one\n";
  if (p.is_unbounded) out += "  // data has no known extent\n";
  if (p.has_input) out += "  // data[0] and data[1] start unknown; accesses to data are at byte 0, and give `& 1`\n";
  if (!p.before.empty()) out += "  r2 = r2_of_main;\n";
  out += text(p.body, 1) + (p.records ? "  AT(u32, out[self], 0) = r0 * 10000 + r1 * 100 + r2;\n}\n" : "}\n");
  return has_host_code(p) ? out + host_code(p) : out;
}

}  // namespace gpubmc::fuzz
