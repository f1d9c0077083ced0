gpubmc_component(ptx_opcode PUBLIC gpubmc_core)
