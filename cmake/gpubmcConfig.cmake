# find_package(gpubmc) gives the program as gpubmc::gpubmc, and gpubmc_add_test().
include(${CMAKE_CURRENT_LIST_DIR}/gpubmcTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddTest.cmake)
