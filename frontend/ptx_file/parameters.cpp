#include "frontend/ptx_file/parameters.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>

#include "frontend/arguments.hpp"
#include "frontend/lower/debug_info.hpp"
#include "frontend/passes/support.hpp"
#include "frontend/ptx_file/pointers.hpp"

namespace gpubmc::frontend::ptx_file {
using namespace llvm;
namespace {

constexpr uint64_t kPointerBytes = 8;

struct Parameter {
  std::string name;
  uint64_t size = 0;
  bool is_compound = false;
  DIType* source_type = nullptr;
  std::string spelling;                    // of its type, in the kernel's symbol
  std::map<uint64_t, llvm::Type*> fields;  // by offset; they may overlap
  std::set<uint64_t> numbers;              // the offsets of fields that are no pointers
  std::set<uint64_t> open;                 // those for which --arg says `any`, which fits a number and a buffer
  bool is_settled = false;                 // by its type or by --arg

  bool has_pointer_at(uint64_t offset) const { return fields.contains(offset) && fields.at(offset)->isPointerTy(); }
};

// Empty unless the symbol is mangled.
std::vector<std::string> spellings_in(const std::string& symbol) {
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction()) return {};
  const std::unique_ptr<char, decltype(&std::free)> list(demangler.getFunctionParameters(nullptr, nullptr), std::free);
  std::vector<std::string> spellings(1);
  int depth = 0;
  for (const char c : StringRef(list.get()).drop_front().drop_back()) {
    depth += static_cast<int>(c == '<' || c == '(') - static_cast<int>(c == '>' || c == ')');
    if (c == ',' && depth == 0) {
      spellings.emplace_back();
    } else if (c != ' ' || !spellings.back().empty()) {
      spellings.back() += c;
    }
  }
  return spellings;
}

bool is_buffer(StringRef value) {
  return value.contains(':') || value.contains(',') || value.starts_with("@") || value == "zeros" || value == "null";
}

class Signature {
 public:
  Signature(llvm::Function& kernel, DIBuilder& debug) : kernel_(kernel), types_(kernel.getContext()), debug_(debug) {}

  void declare(const Function& source, ArrayRef<SourceName> names) {
    const std::vector<std::string> spellings = spellings_in(source.name);
    for (const auto [at, variable] : enumerate(source.parameters)) {
      StringRef name = variable.name;
      name.consume_front(source.name + "_");
      Parameter& parameter = parameters_.emplace_back(Parameter{name.str(), variable.size, variable.is_array});
      if (spellings.size() == source.parameters.size()) parameter.spelling = spellings[at];
      if (names.size() == source.parameters.size() && adopt(parameter, names[at])) continue;
      if (parameter.is_compound) continue;
      const StringRef spelling = parameter.spelling;
      if (variable.size == kPointerBytes && (variable.is_pointer || spelling.contains('*'))) {
        parameter.fields[0] = types_.getPtrTy();
      } else if (variable.type.is_float() || spelling == "float" || spelling == "double") {
        parameter.fields[0] = floating(variable.size);
      } else if (spelling.ends_with("long")) {
        parameter.numbers.insert(0);
      }
    }
  }

  void heed(const std::vector<std::string>& options) {
    std::vector<std::string> names;
    names.reserve(parameters_.size());
    for (const Parameter& parameter : parameters_) names.push_back(parameter.name);
    for (const std::string& option : by_name(options, kernel_.getName().str(), names)) {
      const auto [path, value] = StringRef(option).split('=');
      const auto [name, place] = path.trim().split('+');
      const auto position = find(names, name) - names.begin();
      uint64_t offset = 0;
      if (std::cmp_equal(position, names.size()) || (!place.empty() && place.getAsInteger(10, offset))) continue;
      Parameter& parameter = parameters_[position];
      if (parameter.source_type != nullptr || parameter.is_compound == place.empty()) continue;
      parameter.is_settled = true;
      if (offset >= parameter.size || parameter.has_pointer_at(offset)) continue;
      const bool fits_pointer = offset + kPointerBytes <= parameter.size;
      if (is_buffer(value.trim()) && fits_pointer) {
        parameter.fields[offset] = types_.getPtrTy();
      } else if (value.trim() == "any") {
        if (fits_pointer) parameter.open.insert(offset);
      } else {
        parameter.numbers.insert(offset);
        // Newer compilers declare a `float` as bits.
        if (!parameter.is_compound && value.split("..").first.contains('.'))
          parameter.fields[0] = floating(parameter.size);
      }
    }
  }

  void infer() {
    follow_pointers(kernel_);
    std::set<Parameter*> doubtful = settle();
    for (Parameter* parameter : doubtful) {
      for (const uint64_t offset : parameter->open) parameter->fields[offset] = types_.getPtrTy();
    }
    if (!doubtful.empty()) doubtful = settle();
    for (const Parameter* parameter : doubtful) {
      if (parameter->is_settled) continue;
      const std::string option = "--arg " + parameter->name + (parameter->is_compound ? "+OFFSET" : "");
      const std::string doubt =
          llvm::join_items("", "`", parameter->name, "` may hold an address or a number; say which, with ", option,
                           "=any for a buffer or ", option, "=LOW..HIGH");
      kernel_.setMetadata(kDoubtTag, MDNode::get(kernel_.getContext(), MDString::get(kernel_.getContext(), doubt)));
      return;
    }
  }

  llvm::Function& apply() {
    SmallVector<llvm::Type*> passed;
    SmallVector<Metadata*> described{nullptr};
    for (const Parameter& parameter : parameters_) {
      passed.push_back(type_of(parameter));
      described.push_back(parameter.source_type != nullptr ? parameter.source_type
                                                           : describe(parameter, passed.back()));
    }
    auto* typed = llvm::Function::Create(FunctionType::get(types_.getVoidTy(), passed, false), kernel_.getLinkage());
    kernel_.getParent()->getFunctionList().insert(kernel_.getIterator(), typed);
    typed->takeName(&kernel_);
    typed->setCallingConv(kernel_.getCallingConv());
    typed->copyMetadata(&kernel_, 0);
    typed->getSubprogram()->replaceType(debug_.createSubroutineType(debug_.getOrCreateTypeArray(described)));
    typed->splice(typed->end(), &kernel_);
    IRBuilder<> builder(&typed->getEntryBlock().front());
    for (auto [parameter, place, value] : zip(parameters_, kernel_.args(), typed->args())) {
      value.setName(parameter.name);
      AllocaInst* local = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), parameter.size));
      place.replaceAllUsesWith(local);
      const std::vector<Leaf> leaves = leaves_of(value.getType(), typed->getDataLayout());
      for (const auto [at, leaf] : enumerate(leaves)) {
        Value* part = value.getType()->isStructTy() ? builder.CreateExtractValue(&value, at) : &value;
        if (part->getType()->isIntegerTy(1)) part = builder.CreateZExt(part, builder.getInt8Ty());
        builder.CreateAlignedStore(part, byte_offset(builder, local, leaf.offset), Align(1));
      }
    }
    kernel_.replaceAllUsesWith(typed);
    kernel_.eraseFromParent();
    follow_pointers(*typed);
    return *typed;
  }

 private:
  struct Place {
    Parameter* parameter = nullptr;
    std::optional<uint64_t> offset;  // if it is constant
  };

  llvm::Type* floating(uint64_t size) {
    if (size == sizeof(double)) return types_.getDoubleTy();
    return size == sizeof(float) ? types_.getFloatTy() : static_cast<llvm::Type*>(types_.getIntNTy(8 * size));
  }

  bool adopt(Parameter& parameter, const SourceName& source) {
    SourceMap map;
    const TypeId type = DebugInfo(map).type(source.type);
    if (type == kNone<TypeId> || map[type].size != parameter.size) return false;
    if (!source.name.empty()) parameter.name = source.name;
    parameter.source_type = source.type;
    parameter.is_settled = true;
    parameter.is_compound = map[type].kind == gpubmc::Type::Kind::Struct;
    for (const Field& field : fields_of(map, type)) {
      if (field.first_bit == 8 * field.offset && field.width == 8 * map[field.type].size)
        parameter.fields[field.offset] = types_.getIntNTy(field.width);
    }
    for (const Field& field : pointers_of(map, type)) parameter.fields[field.offset] = types_.getPtrTy();
    return true;
  }

  Place place_of(Value& value) {
    auto* load = dyn_cast<LoadInst>(&value);
    auto* start = load != nullptr ? dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand(), 0)) : nullptr;
    if (start == nullptr) return {};
    Place place{&parameters_[start->getArgNo()]};
    APInt offset(64, 0);
    const DataLayout& layout = kernel_.getDataLayout();
    if (load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true) == start &&
        offset.ult(place.parameter->size) &&
        offset.getZExtValue() + layout.getTypeStoreSize(load->getType()) <= place.parameter->size)
      place.offset = offset.getZExtValue();
    return place;
  }

  // Gives the parameters of which the code leaves open whether they hold pointers.
  std::set<Parameter*> settle() {
    for (LoadInst* load : instructions_of<LoadInst>(kernel_)) {
      const auto [parameter, offset] = place_of(*load);
      if (offset && load->getType()->isIntegerTy(64) && parameter->has_pointer_at(*offset)) load_as_pointer(*load);
    }
    const auto is_number = [&](Value& value) {
      const auto [parameter, offset] = place_of(value);
      return offset && (parameter->source_type != nullptr || parameter->numbers.contains(*offset));
    };
    std::set<Parameter*> doubtful;
    for (Value* value : infer_pointers(kernel_, is_number)) {
      if (Parameter* parameter = place_of(*value).parameter; parameter != nullptr && !is_number(*value))
        doubtful.insert(parameter);
    }
    for (LoadInst* load : instructions_of<LoadInst>(kernel_)) {
      const auto [parameter, offset] = place_of(*load);
      if (parameter == nullptr || parameter->source_type != nullptr) continue;
      const bool is_pointer = load->getType()->isPointerTy();
      if (!offset && is_pointer) doubtful.insert(parameter);
      if (offset && (is_pointer || (parameter->is_compound && !parameter->has_pointer_at(*offset))))
        parameter->fields[*offset] = load->getType();
    }
    return doubtful;
  }

  // A struct has the fields that are known, less those that overlap a pointer or an earlier one, and words between
  // them.
  llvm::Type* type_of(const Parameter& parameter) {
    const auto size_of = [&](llvm::Type* type) {
      return kernel_.getDataLayout().getTypeStoreSize(type).getFixedValue();
    };
    if (!parameter.is_compound) {
      if (parameter.spelling == "bool" ||
          (parameter.source_type != nullptr && parameter.source_type->getName() == "bool"))
        return types_.getInt1Ty();
      return parameter.fields.contains(0) ? parameter.fields.at(0) : types_.getIntNTy(8 * parameter.size);
    }
    SmallVector<llvm::Type*> leaves;
    for (uint64_t offset = 0; offset < parameter.size; offset += size_of(leaves.back())) {
      const auto next = parameter.fields.upper_bound(offset);
      uint64_t room =
          (next != parameter.fields.end() ? std::min(next->first, parameter.size) : parameter.size) - offset;
      if (const auto given = parameter.numbers.upper_bound(offset); given != parameter.numbers.end())
        room = std::min(room, *given - offset);
      const auto field = parameter.fields.find(offset);
      if (field != parameter.fields.end() && (size_of(field->second) <= room || field->second->isPointerTy())) {
        leaves.push_back(field->second);
      } else {
        leaves.push_back(types_.getIntNTy(8 * std::min(bit_floor(room), MinAlign(offset, kPointerBytes))));
      }
    }
    return StructType::get(kernel_.getContext(), leaves, /*isPacked=*/true);
  }

  // A struct has no members here, so its fields are named by their offsets.
  DIType* describe(const Parameter& parameter, llvm::Type* type) {
    const uint64_t bits = 8 * parameter.size;
    const StringRef spelling = parameter.spelling;
    const auto name = [&](const std::string& own) { return spelling.empty() ? own : parameter.spelling; };
    if (type->isPointerTy()) return debug_.createPointerType(nullptr, bits, 0, std::nullopt, name(""));
    if (parameter.is_compound) {
      return debug_.createStructType(nullptr, name(".b8[" + std::to_string(parameter.size) + "]"), nullptr, 0, bits, 0,
                                     DINode::FlagZero, nullptr, debug_.getOrCreateArray({}));
    }
    if (type->isFloatingPointTy())
      return debug_.createBasicType(name(".f" + std::to_string(bits)), bits, dwarf::DW_ATE_float);
    const bool is_unsigned = spelling.starts_with("unsigned") || spelling == "bool";
    return debug_.createBasicType(name(".s" + std::to_string(bits)), bits,
                                  is_unsigned ? dwarf::DW_ATE_unsigned : dwarf::DW_ATE_signed);
  }

  llvm::Function& kernel_;
  IRBuilder<> types_;
  DIBuilder& debug_;
  std::vector<Parameter> parameters_;
};

}  // namespace

llvm::Function& type_parameters(llvm::Function& kernel, const Function& source, ArrayRef<SourceName> names,
                                const std::vector<std::string>& arguments, DIBuilder& debug) {
  Signature signature(kernel, debug);
  signature.declare(source, names);
  signature.heed(arguments);
  signature.infer();
  return signature.apply();
}

}  // namespace gpubmc::frontend::ptx_file
