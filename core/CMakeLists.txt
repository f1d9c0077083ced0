gpubmc_component(core)
