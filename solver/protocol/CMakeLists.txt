gpubmc_component(protocol FOLDERS . skeleton search PUBLIC gpubmc_core PRIVATE gpubmc_encoder)
