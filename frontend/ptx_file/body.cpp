#include "frontend/ptx_file/body.hpp"

#include <llvm/IR/DebugInfoMetadata.h>

#include "frontend/ptx/translator.hpp"

namespace gpubmc::frontend::ptx_file {
using namespace llvm;
namespace {

using llvm::Type;
using ptx::Term;

// The words in which a parameter is passed.
std::vector<Leaf> words_of(uint64_t size, uint64_t alignment, LLVMContext& context) {
  std::vector<Leaf> words;
  for (uint64_t offset = 0; offset < size;) {
    const uint64_t bytes = std::min({bit_floor(size - offset), alignment, uint64_t{8}});
    words.push_back({Type::getIntNTy(context, 8 * bytes), offset});
    offset += bytes;
  }
  return words;
}

std::vector<Leaf> words_of(const AllocaInst& local) {
  return words_of(local.getDataLayout().getTypeAllocSize(local.getAllocatedType()), local.getAlign().value(),
                  local.getContext());
}

SmallVector<Type*> word_types(ArrayRef<Variable> variables, LLVMContext& context) {
  SmallVector<Type*> types;
  for (const Variable& variable : variables) {
    for (const Leaf& word : words_of(variable.size, variable.alignment, context)) types.push_back(word.type);
  }
  return types;
}

Type* result_of(ArrayRef<Type*> words, LLVMContext& context) {
  if (words.empty()) return Type::getVoidTy(context);
  return words.size() == 1 ? words[0] : StructType::get(context, words);
}

class Body : ptx::Translator {
 public:
  // `end` jumps to the block that returns.
  Body(const Function& source, ArrayRef<DILocation*> locations, Surroundings& surroundings, BranchInst& end,
       AllocaInst*& carry)
      : Translator(end, carry),
        source_(source),
        locations_(locations),
        surroundings_(surroundings),
        end_(end),
        exit_(end.getSuccessor(0)) {}

  void translate() {
    scopes_.push_back(std::move(surroundings_.names));
    scopes_.emplace_back();
    llvm::Function& function = *end_.getFunction();
    Argument* argument = function.arg_begin();
    for (const Variable& parameter : source_.parameters) {
      if (source_.is_kernel) {
        scopes_.back().symbols[parameter.name] = argument++;
        continue;
      }
      AllocaInst* local = declare_local(parameter);
      for (const Leaf& word : words_of(*local)) store(reinterpret(builder_, argument++, word.type), local, word);
    }
    std::vector<AllocaInst*> results;
    results.reserve(source_.results.size());
    for (const Variable& result : source_.results) results.push_back(declare_local(result));
    lay_out(source_.statements);
    surroundings_.names = std::move(scopes_.front());

    exit_->moveAfter(end_.getParent());
    builder_.SetInsertPoint(exit_);
    SmallVector<Value*> words;
    for (AllocaInst* result : results) load_words(*result, words);
    if (words.size() > 1) {
      builder_.CreateAggregateRet(words.data(), words.size());
    } else {
      builder_.CreateRet(words.empty() ? nullptr : reinterpret(builder_, words[0], function.getReturnType()));
    }
  }

 private:
  void enter(size_t position) override {
    end_.setDebugLoc(locations_[position]);
    builder_.SetCurrentDebugLocation(locations_[position]);
  }

  void translate_instruction(ptx::Instruction& instruction) override {
    // Not every translation reads its operands, and a missing semicolon makes operands of the next instruction.
    instruction.require_count(0, SIZE_MAX);
    const StringRef name = instruction.name;
    if (name == StringRef(kDeclaration)) {
      declare(source_.variables[instruction[0].bits]);
    } else if (name == "ret") {
      instruction.take("uni");
      instruction.require_count(0, 0);
      jump(exit_);
    } else if (name == "call") {
      call(instruction);
    } else if (name == ".branchtargets") {
      std::vector<BasicBlock*>& targets = tables_[instruction[0].name] = {};
      for (size_t at = 1; at < instruction.count(); ++at) targets.push_back(label(instruction, instruction[at].name));
    } else if (name == "brx" && instruction.take("idx")) {
      branch_by_table(instruction);
    } else if ((name == "ld" || name == "st") &&
               instruction.take_one_of({"param", "param::entry", "param::func"}) >= 0) {
      access_parameter(instruction, name == "st");
    } else {
      Translator::translate_instruction(instruction);
    }
  }

  AllocaInst* declare_local(const Variable& variable) {
    const bool is_register = variable.space == Variable::Space::Register;
    AllocaInst* local =
        ptx::new_register(builder_, is_register ? static_cast<Type*>(builder_.getIntNTy(8 * variable.size))
                                                : ArrayType::get(builder_.getInt8Ty(), variable.size));
    local->setAlignment(Align(variable.alignment));
    if (is_register) {
      scopes_.back().registers[variable.name] = local;
    } else {
      scopes_.back().symbols[variable.name] = local;
    }
    return local;
  }

  void declare(const Variable& variable) {
    if (const auto found = surroundings_.statics.find(&variable); found != surroundings_.statics.end()) {
      scopes_.back().symbols[variable.name] = found->second;
    } else {
      declare_local(variable);
    }
  }

  void store(Value* value, Value* start, const Leaf& word) {
    builder_.CreateAlignedStore(value, byte_offset(builder_, start, word.offset), Align(1));
  }

  void load_words(AllocaInst& local, SmallVectorImpl<Value*>& values) {
    for (const Leaf& word : words_of(local))
      values.push_back(builder_.CreateAlignedLoad(word.type, byte_offset(builder_, &local, word.offset), Align(1)));
  }

  // These carry no demands, so that the parameter can leave memory.
  void access_parameter(ptx::Instruction& instruction, bool stores) {
    instruction.require_count(2, 2);
    const unsigned lanes = 1U << (instruction.take_one_of({"v2", "v4"}) + 1);
    const ptx::DataType data = instruction.take_type();
    const Term& values = instruction[stores ? 1 : 0];
    const ArrayRef<Term> elements = values.kind == Term::Kind::List ? ArrayRef(values.parts) : ArrayRef(values);
    if (elements.size() != lanes || data.width() < 8) instruction.refuse();
    Type* type = data.type->isVectorTy() ? builder_.getIntNTy(data.width()) : data.type;
    Value* start = address_operand(instruction, stores ? 0 : 1, false);
    for (const auto [lane, element] : enumerate(elements)) {
      const Leaf word{type, lane * data.width() / 8};
      if (element.name == "_") continue;
      if (stores) {
        store(instruction.read(element, type), start, word);
      } else {
        instruction.write(element,
                          builder_.CreateAlignedLoad(type, byte_offset(builder_, start, word.offset), Align(1)),
                          data.is_signed);
      }
    }
  }

  void call(ptx::Instruction& instruction) {
    instruction.take("uni");
    const size_t at = instruction[0].kind == Term::Kind::List ? 1 : 0;
    const auto parameter = [&](const Term& term) {
      return dyn_cast_or_null<AllocaInst>(instruction.find_symbol(term.name));
    };
    SmallVector<Value*> arguments;
    for (const Term& term : instruction.count() > at + 1 ? ArrayRef(instruction[at + 1].parts) : ArrayRef<Term>()) {
      if (AllocaInst* local = parameter(term)) {
        load_words(*local, arguments);
      } else {
        arguments.push_back(instruction.read_as_it_is(term));
      }
    }
    const ArrayRef<Term> results = at == 1 ? ArrayRef(instruction[0].parts) : ArrayRef<Term>();
    SmallVector<Type*> words;
    for (const Term& term : results) {
      if (const AllocaInst* local = parameter(term)) {
        for (const Leaf& word : words_of(*local)) words.push_back(word.type);
      } else {
        words.push_back(builder_.getIntNTy(instruction.read_as_it_is(term)->getType()->getPrimitiveSizeInBits()));
      }
    }
    Value* outcome = emit_call(instruction, instruction[at], arguments, result_of(words, builder_.getContext()));
    unsigned next = 0;
    const auto take = [&] { return words.size() == 1 ? outcome : builder_.CreateExtractValue(outcome, next++); };
    for (const Term& term : results) {
      if (AllocaInst* local = parameter(term)) {
        for (const Leaf& word : words_of(*local)) store(take(), local, word);
      } else {
        instruction.write(term, take());
      }
    }
  }

  Value* emit_call(ptx::Instruction& instruction, const Term& target, SmallVector<Value*> arguments, Type* result) {
    auto* callee = dyn_cast_or_null<llvm::Function>(instruction.find_symbol(target.name));
    if (callee == nullptr) {
      const SmallVector<Type*> types(map_range(arguments, std::mem_fn(&Value::getType)));
      return builder_.CreateCall(FunctionType::get(result, types, false), instruction.read(target, builder_.getPtrTy()),
                                 arguments);
    }
    if (callee->getCallingConv() == CallingConv::PTX_Kernel || callee->arg_size() != arguments.size() ||
        (!result->isVoidTy() && result != callee->getReturnType()))
      instruction.refuse("a call that does not fit the declaration of `" + target.name + "`");
    for (auto [argument, declared] : zip(arguments, callee->args()))
      argument = reinterpret(builder_, argument, declared.getType());
    return builder_.CreateCall(callee, arguments);
  }

  void branch_by_table(ptx::Instruction& instruction) {
    instruction.take("uni");
    const auto table = tables_.find(instruction[1].name);
    if (table == tables_.end()) instruction.refuse("a branch by the undefined list `" + instruction[1].name + "`");
    Value* index = instruction.read_word(0);
    for (size_t at = 0; at < table->second.size(); ++at)
      emit_if(builder_, builder_.CreateICmpEQ(index, builder_.getInt32(at)), [&] { jump(table->second[at]); });
    call_marker(builder_, Marker::Misuse, "the index of `brx.idx` is beyond its list of labels");
  }

  const Function& source_;
  ArrayRef<DILocation*> locations_;
  Surroundings& surroundings_;
  BranchInst& end_;
  BasicBlock* exit_;
  std::map<std::string, std::vector<BasicBlock*>> tables_;
};

}  // namespace

FunctionType* type_of(const Function& function, LLVMContext& context) {
  SmallVector<Type*> parameters = word_types(function.parameters, context);
  if (function.is_kernel) parameters.assign(function.parameters.size(), PointerType::getUnqual(context));
  // passes/library.cpp looks at what these point to.
  if (!function.is_defined && !parameters.empty() && is_contained({"free", "__assertfail"}, function.name))
    parameters[0] = PointerType::getUnqual(context);
  return FunctionType::get(result_of(word_types(function.results, context), context), parameters, false);
}

void translate_body(const Function& source, ArrayRef<DILocation*> locations, Surroundings& surroundings,
                    llvm::Function& function) {
  LLVMContext& context = function.getContext();
  BasicBlock* entry = BasicBlock::Create(context, "", &function);
  BranchInst* end = BranchInst::Create(BasicBlock::Create(context, "exit", &function), entry);
  DISubprogram* scope = function.getSubprogram();
  end->setDebugLoc(DILocation::get(context, scope->getLine(), 1, scope));
  AllocaInst* carry = nullptr;
  Body(source, locations, surroundings, *end, carry).translate();
}

}  // namespace gpubmc::frontend::ptx_file
