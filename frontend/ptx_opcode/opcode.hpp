// Kernels, litmus tests and repair must agree on what an opcode such as `atom.acq_rel.gpu.global.min.u32` means, so
// all three decode it here. The meanings and PTX's defaults are the tables of opcode.cpp; a new instruction, scope,
// proxy or type is a new row there.
//
// What a qualifier means depends on its instruction: `.cta` is a scope on `ld` but not on `bar`, and `.and` is an
// atomic operation on `atom` but not on `setp`. So the user asks for each part that its instruction has, which takes
// the qualifier away, and refuses the instruction if any remains. Nothing that is not modelled can then pass unseen.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/code.hpp"

namespace gpubmc::ptx_opcode {

// The instructions that have an order and a scope. Reduction is `red`, an `atom` without a result.
enum class Family : uint8_t { Load, Store, Atomic, Reduction, Fence, Other };

// The path by which an instruction reaches memory. PTX orders accesses by different proxies only with a proxy fence.
enum class Proxy : uint8_t { Generic, Texture, Surface, Constant };

// In PTX's words: Local is a thread's own memory, Shared its block's, and SharedCluster that of any block
// of its cluster.
enum class StateSpace : uint8_t { Generic, Global, Local, Constant, Shared, SharedCluster };

struct Type {
  enum class Kind : uint8_t { Predicate, Bits, Unsigned, Signed, Float, BrainFloat };
  Kind kind = Kind::Bits;
  unsigned width = 0;  // of one lane
  unsigned lanes = 1;  // 2 in `f16x2`

  bool is_signed() const { return kind == Kind::Signed; }
  bool is_float() const { return kind == Kind::Float || kind == Kind::BrainFloat; }
  bool operator==(const Type&) const = default;
};

// With PTX's defaults filled in. An atomic order without a scope is an error in the opcode.
struct Ordering {
  Order order = Order::Plain;
  std::optional<Scope> scope;
  bool operator==(const Ordering&) const = default;
};

// Litmus tests go beyond PTX: any instruction may have any order and scope (`ld.sc.gl`), and there is an `atom.sub`.
enum class Grammar : uint8_t { Ptx, Litmus };

// `ld` of `ld.global.u32`, and `.reg` of `.reg.b32`.
std::string_view base_name(std::string_view text);
std::optional<Type> type_named(std::string_view qualifier);

// Qualifiers are named without their dots. Any text can be decoded: what has no meaning just remains.
class Opcode {
 public:
  explicit Opcode(std::string text, Grammar grammar = Grammar::Ptx);

  const std::string& text() const { return text_; }
  std::string_view name() const { return base_name(text_); }
  Family family() const;
  Proxy proxy() const;
  bool is_proxy_fence() const { return has("proxy"); }

  // An order or a scope that the grammar does not give this instruction remains, and so does a second one.
  Ordering take_ordering();
  StateSpace take_space();
  // The first of those that remain: `cvt.u64.u32` names its result's type, then its operand's.
  std::optional<Type> take_type();
  bool take_compare_exchange();
  // The operation of `atom`, `red` or `redux` on values of this type. `min` and `max` are unsigned on a `.u` or `.b`
  // type, and signed otherwise; on a floating-point type Add, SMin and SMax stand for the floating-point operations.
  std::optional<Update> take_update(const std::optional<Type>& type);
  // `.ca`, `.cg` and their kin, which only a plain access can have.
  void drop_cache_operators();
  // Those, and the hints on eviction and prefetching. None of them affects the memory model.
  void drop_cache_hints();

  bool has(std::string_view qualifier) const { return offset_of(qualifier).has_value(); }
  bool take(std::string_view qualifier);
  // The position in `choices` of the qualifier that was taken, or -1.
  int take_one_of(std::initializer_list<std::string_view> choices);
  void drop_starting(std::string_view prefix);
  // Leaves the first of each.
  void drop_repeats();
  std::vector<std::string> remaining() const;

  // The way back, for repair.

  // Where the dot of a remaining qualifier is in text().
  std::optional<size_t> offset_of(std::string_view qualifier) const;
  // What take_ordering() gives if the instruction names neither an order nor a scope.
  Ordering default_ordering() const;
  // The atomic orders that this instruction can name on every GPU that has orders at all, the weakest first.
  std::vector<Order> portable_orders() const;
  // The qualifier for a scope on this instruction. PTX has none narrower than the block.
  std::string_view spell(Scope scope) const;
  // The text with this atomic order and scope in place of `.weak`, `.volatile` and any cache operator.
  std::string with_ordering(Order order, Scope scope) const;

 private:
  struct Qualifier {
    size_t begin = 0;  // in `text_`, after the dot
    size_t size = 0;
  };

  std::string_view text_of(Qualifier qualifier) const {
    return std::string_view(text_).substr(qualifier.begin, qualifier.size);
  }

  std::string text_;
  Grammar grammar_;
  std::vector<Qualifier> qualifiers_;  // those not yet taken, in the order of the text
};

// The qualifier for an order.
std::string_view spell(Order order);
// As in "the texture proxy".
std::string_view name(Proxy proxy);

}  // namespace gpubmc::ptx_opcode
