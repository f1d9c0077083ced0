// Code starts at one entry function, and a kernel without a host program has none. This generates one from the command
// line: it makes the kernel's arguments and launches it.
#include "frontend/adapter.hpp"
#include "frontend/compound_inputs.hpp"
#include "frontend/device_limits.hpp"
#include "frontend/entry.hpp"
#include "frontend/inputs.hpp"
#include "frontend/markers.hpp"
#include "frontend/passes/support.hpp"
#include "frontend/preconditions.hpp"

namespace gpubmc::frontend {
namespace {

constexpr Dim3 kDefaultSize{{2, 1, 1}};

// Without debug info, the type that the kernel first accesses through the pointer, perhaps by way of a local.
llvm::Type* accessed_type(llvm::Value& pointer, unsigned depth = 3) {
  for (llvm::User* user : pointer.users()) {
    auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(user);
    if (element != nullptr) return element->getSourceElementType();
    if (llvm::getLoadStorePointerOperand(user) == &pointer) return llvm::getLoadStoreType(user);
    if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(user)) return update->getType();
    llvm::SmallVector<llvm::User*> copies;
    if (llvm::isa<llvm::CastInst>(user)) copies.push_back(user);
    if (llvm::isa<llvm::StoreInst>(user))
      llvm::copy_if(user->getOperand(1)->users(), std::back_inserter(copies), llvm::IsaPred<llvm::LoadInst>);
    for (llvm::User* copy : copies) {
      if (llvm::Type* type = depth > 0 ? accessed_type(*copy, depth - 1) : nullptr) return type;
    }
  }
  return nullptr;
}

class LaunchGenerator {
 public:
  LaunchGenerator(ProgramLowering& program, const Kernel& kernel)
      : program_(program), kernel_(kernel), inputs_(program, emit_, *kernel.function) {}

  FunctionId generate(const Unit& unit) {
    const Request& request = program_.request;
    const bool is_default = !request.grid && !request.block;
    const std::optional<Dim3> cluster = request.cluster ? request.cluster : cluster_demands_of(*kernel_.function).size;
    const bool has_clusters = cluster && cluster->volume() > 1;
    const Dim3 default_grid = is_default ? kDefaultSize : Dim3{};
    const Dim3 grid = request.grid.value_or(has_clusters ? *cluster : default_grid);
    const Dim3 block = request.block.value_or(is_default ? kDefaultSize : Dim3{});
    program_.code.assumptions.push_back(
        "kernel `" + kernel_.name + "` runs as " + describe(grid, "block", request.least_grid) + " of " +
        describe(block, "thread") + (has_clusters ? ", in clusters of " + describe(*cluster, "block") : "") +
        (is_default ? ", the default without --grid and --block" : ""));
    emit_.function.name = "launch of " + kernel_.name;
    emit_.site = program_.debug.site(kernel_.function->getSubprogram());
    std::optional<std::string> refusal = refusal_of(unit, kernel_, grid, block, request.shared_bytes);
    if (!refusal) refusal = refusal_of_clusters(unit, kernel_, grid, cluster);
    if (has_clusters && request.least_grid) refusal = "a grid of clusters needs one size, not a range";
    if (refusal) throw InputError(program_.code.source.where(emit_.site) + ": " + *refusal);

    if (llvm::GlobalVariable* bytes = program_.module.getNamedGlobal("__gpubmc_launched_shared_bytes")) {
      bytes->setInitializer(llvm::ConstantInt::get(bytes->getValueType(), request.shared_bytes));
      if (request.any_shared_bytes) {
        StaticObject& object = program_.code.objects[index(program_.object_of(*bytes))];
        object.unknown_contents = true;
        object.pattern = Pattern{.size = 4, .span = limits_of(unit).any_device_shared_bytes};
      }
    }

    std::vector<Parameter> parameters = parameters_of(*kernel_.function);
    std::vector<std::function<Parts()>> makers;
    makers.reserve(parameters.size());
    for (Parameter& parameter : parameters) makers.push_back(bind(parameter));
    for (const auto [parameter, make, subject] : llvm::zip(parameters, makers, subjects_)) {
      const Parts values = make();
      llvm::append_range(values_, values);
      if (parameter.fixed == nullptr) subject = subject_of(subject.name, subject.type, parameter.leaves, values);
    }
    std::erase_if(subjects_, [](const Subject& subject) { return subject.pieces.empty(); });
    inputs_.conclude();
    inputs_.require_all_used(kernel_.name);

    Parts operands{Operand::of(program_.object_of(adapt_kernel(kernel_, parameters)))};
    for (unsigned axis = 0; axis < 3; ++axis)
      operands.push_back(blocks_along(axis, request.least_grid.value_or(grid).extent[axis], grid.extent[axis]));
    llvm::append_range(subjects_, launch_subjects(program_, {operands.begin() + 1, operands.end()}, block));
    assume_preconditions(program_, emit_, subjects_);
    for (const uint32_t extent : block.extent) operands.push_back(Operand::constant(extent, 32));
    operands.push_back(Operand::constant(request.shared_bytes, 32));
    operands.push_back(Operand::constant(0, 32));
    operands.push_back(Operand::constant(1, 32));  // cooperative, in case the kernel synchronises its grid
    for (const uint32_t extent : cluster.value_or(Dim3{}).extent) operands.push_back(Operand::constant(extent, 32));
    operands.push_back(Operand::constant(0, 32));
    llvm::append_range(operands, values_);
    emit_.emit(Op::Launch, std::move(operands), {64});
    emit_.end(Terminator::Kind::Return);
    program_.code.is_direct_launch = true;
    return program_.add(std::move(emit_.function));
  }

 private:
  static std::string describe(const Dim3& size, const std::string& unit,
                              const std::optional<Dim3>& least = std::nullopt) {
    if (llvm::is_contained(size.extent, 0U))
      throw InputError("a launch needs at least one " + unit + " along each axis");
    const auto along = [&](unsigned axis) {
      const uint32_t low = least.value_or(size).extent[axis];
      return (low < size.extent[axis] ? std::to_string(low) + ".." : "") + std::to_string(size.extent[axis]);
    };
    const std::string by = least ? " x " : "x";
    std::string text = along(0);
    if (size.extent[1] > 1 || size.extent[2] > 1) text += by + along(1);
    if (size.extent[2] > 1) text += by + along(2);
    return text + " " + unit + (text == "1" ? "" : "s");
  }

  Operand blocks_along(unsigned axis, uint32_t least, uint32_t most) {
    if (least == most) return Operand::constant(most, 32);
    Instruction& unknown =
        emit_.emit(Op::Unknown, {Operand::constant(least, 32), Operand::constant(most - least, 32)}, {32});
    const TypeId type = program_.debug.type(llvm::Type::getInt32Ty(program_.module.getContext()), program_.layout);
    unknown.variable = program_.debug.add(Variable{std::string("gridDim.") + "xyz"[axis], type, emit_.site});
    return unknown.results[0];
  }

  TypeId source_type(llvm::Argument& argument, llvm::Type* type) {
    const llvm::DISubprogram* function = kernel_.function->getSubprogram();
    const llvm::DITypeRefArray types = function != nullptr && function->getType() != nullptr
                                           ? function->getType()->getTypeArray()
                                           : llvm::DITypeRefArray();
    TypeId id = types.size() == kernel_.function->arg_size() + 1 ? program_.debug.type(types[argument.getArgNo() + 1])
                                                                 : kNone<TypeId>;
    if (id != kNone<TypeId>) return id;
    id = program_.debug.type(type, program_.layout);
    if (type->isPointerTy()) {
      const TypeId element = program_.debug.type(accessed_type(argument), program_.layout);
      program_.code.source.types[index(id)].element = element;
    }
    return id;
  }

  // Announces its inputs, and gives what makes its values.
  std::function<Parts()> bind(Parameter& parameter) {
    llvm::Type* type = parameter.type;
    const Input whole{name_of(*parameter.argument), source_type(*parameter.argument, type), type};
    subjects_.push_back({whole.name, whole.type});
    if (parameter.is_compound)
      return [this, compound = CompoundInput(program_, inputs_, parameter, whole)]() mutable {
        return compound.make(emit_);
      };
    if (type->isPointerTy() && type->getPointerAddressSpace() == kSharedAddressSpace) {
      parameter.fixed = local_buffer(whole, inputs_.local_size(whole));
      return [] { return Parts(); };
    }
    inputs_.announce(whole);
    return [this, whole] { return inputs_.make(whole); };
  }

  llvm::Constant* local_buffer(const Input& whole, std::optional<uint64_t> extent) {
    const uint64_t bytes = extent.value_or(0);
    llvm::Type* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(program_.module.getContext()), bytes);
    auto* buffer = new llvm::GlobalVariable(program_.module, type, false, llvm::GlobalValue::InternalLinkage,
                                            llvm::UndefValue::get(type), "gpubmc.local", nullptr,
                                            llvm::GlobalValue::NotThreadLocal, kSharedAddressSpace);
    const TypeId array = program_.debug.array_of(program_.code.source[whole.type].element, bytes);
    const uint32_t slot = program_.slot_of(*buffer);
    program_.code.shared[slot].variable = program_.debug.add(Variable{whole.name, array, emit_.site});
    program_.code.shared[slot].is_unbounded = !extent;
    return buffer;
  }

  ProgramLowering& program_;
  const Kernel& kernel_;
  Emitter emit_;
  Inputs inputs_;
  Parts values_;
  std::vector<Subject> subjects_;
};

}  // namespace

FunctionId launch_kernel(ProgramLowering& program, const Kernel& kernel, const Unit& unit) {
  return LaunchGenerator(program, kernel).generate(unit);
}

}  // namespace gpubmc::frontend
