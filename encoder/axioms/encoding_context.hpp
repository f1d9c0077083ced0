// What the encodings of all relations of one Program share.
#pragma once

#include "encoder/formula/formula.hpp"
#include "encoder/program/address_classes.hpp"
#include "encoder/program/static_order.hpp"

namespace gpubmc::encoder {

class Shortcuts;

struct EncodingContext {
  const Program& program;
  Context& context;
  Formula& formula;
  Shortcuts& shortcuts;

  const Options& options = context.options;
  Terms& terms = formula.terms();
  const AddressClasses classes{program, options};
  StaticOrder static_order{program, options};
};

}  // namespace gpubmc::encoder
