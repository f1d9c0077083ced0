gpubmc_component(litmus PUBLIC gpubmc_core)
