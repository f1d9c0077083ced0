# A libFuzzer program fuzz_NAME for each parser, which scripts/fuzz-parsers runs.
option(GPUBMC_FUZZ_PARSERS "Build the parsers' libFuzzer programs; needs clang's sanitizers" OFF)
set(parsers litmus ptx ptx_file arguments expectations)

if(NOT GPUBMC_FUZZ_PARSERS)
  # Never built, but it gives clang-tidy the commands.
  list(TRANSFORM parsers APPEND .cpp OUTPUT_VARIABLE sources)
  add_library(parser_fuzzers OBJECT EXCLUDE_FROM_ALL ${sources})
  target_include_directories(parser_fuzzers PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(parser_fuzzers SYSTEM PRIVATE ${GPUBMC_LLVM_HEADERS})
  return()
endif()

# Only the parsers tell libFuzzer of their coverage, so that the rest of the build is no slower.
target_compile_options(gpubmc_litmus PRIVATE -fsanitize=fuzzer-no-link)
target_compile_options(gpubmc_ptx_opcode PRIVATE -fsanitize=fuzzer-no-link)
# The same, spelt so that a source can still share its target's precompiled header.
set(coverage -fsanitize-coverage=inline-8bit-counters,indirect-calls,trace-cmp,pc-table)
file(GLOB sources ${PROJECT_SOURCE_DIR}/frontend/ptx/*.cpp ${PROJECT_SOURCE_DIR}/frontend/ptx_file/*.cpp
  ${PROJECT_SOURCE_DIR}/frontend/arguments.cpp
  ${PROJECT_SOURCE_DIR}/cli/commands/expectations.cpp ${PROJECT_SOURCE_DIR}/cli/options/option_values.cpp
  ${PROJECT_SOURCE_DIR}/core/support/strings.cpp)
set_property(SOURCE ${sources} TARGET_DIRECTORY gpubmc_core gpubmc_frontend gpubmc_cli APPEND PROPERTY COMPILE_OPTIONS ${coverage})

foreach(parser ${parsers})
  add_executable(fuzz_${parser} ${parser}.cpp)
  target_link_libraries(fuzz_${parser} PRIVATE gpubmc_cli)
  target_include_directories(fuzz_${parser} SYSTEM PRIVATE ${GPUBMC_LLVM_HEADERS})
  target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
  add_test(NAME fuzz_${parser} COMMAND ${PROJECT_SOURCE_DIR}/scripts/fuzz-parsers --replay $<TARGET_FILE:fuzz_${parser}>)
endforeach()
