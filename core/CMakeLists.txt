gpubmc_component(core FOLDERS support ir execution buffering model interpreter)
