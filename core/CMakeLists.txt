gpubmc_component(core FOLDERS support ir execution model interpreter)
