# gpubmc_add_test(NAME name PATHS path... [SHARDS n] [OPTIONS option...])
# Adds a CTest test that runs `gpubmc suite` on the files and folders, which are relative to the calling folder. With
# SHARDS it adds n tests, name.1 to name.n, that share the cases. Each test takes one core, so use `ctest -j`.
function(gpubmc_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 SUITE "" "NAME;SHARDS" "PATHS;OPTIONS")
  if(NOT DEFINED SUITE_NAME OR NOT DEFINED SUITE_PATHS OR DEFINED SUITE_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: gpubmc_add_test(NAME name PATHS path... [SHARDS n] [OPTIONS option...])")
  endif()
  if(NOT DEFINED SUITE_SHARDS)
    set(SUITE_SHARDS 1)
  elseif(NOT SUITE_SHARDS MATCHES "^[1-9][0-9]*$")
    message(FATAL_ERROR "gpubmc_add_test: SHARDS must be a positive number, not '${SUITE_SHARDS}'")
  endif()
  foreach(shard RANGE 1 ${SUITE_SHARDS})
    set(name ${SUITE_NAME})
    if(SUITE_SHARDS GREATER 1)
      string(APPEND name .${shard})
    endif()
    add_test(NAME ${name}
      COMMAND gpubmc::gpubmc suite --quiet --jobs 1 --shard ${shard}/${SUITE_SHARDS} ${SUITE_OPTIONS} -- ${SUITE_PATHS}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  endforeach()
endfunction()
