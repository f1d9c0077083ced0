gpubmc_component(smt PUBLIC gpubmc_core PRIVATE gpubmc_encoder gpubmc_protocol Threads::Threads)
