// PTX's `elect.sync`. GPUs elect the lowest lane and libraries rely on it, but PTX promises only that one mask always
// gives one leader.
#pragma once

#include "agents.h"

unsigned __gpubmc_unspecified(bool condition, unsigned otherwise, Lanes key);

unsigned __gpubmc_elect(Lanes mask) {
  const Lanes present = gather(mask, __GPUBMC_FORM_ELECT);
  if (!__gpubmc_is_strict()) {
    __gpubmc_assumes("`elect.sync` elects the lowest lane (--strict-async)");
    return __builtin_ctzl(present);
  }
  // The first lane that is present, going round from the favourite.
  const unsigned favourite = mask == ~0U ? __gpubmc_variant(32) : __gpubmc_unspecified(true, 0, mask) % 32;
  return (favourite + __builtin_ctzl((present << 32 | present) >> favourite)) % 32;
}
