find_package(TBB REQUIRED)

gpubmc_component(dpor PUBLIC gpubmc_core PRIVATE TBB::tbb)
