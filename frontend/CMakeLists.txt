find_program(GPUBMC_LLVM_CONFIG llvm-config-19 REQUIRED)
find_program(GPUBMC_CLANG clang-19 REQUIRED)

# LLVM is linked statically, which starts 20 ms sooner than its shared library does.
function(gpubmc_llvm_config result)
  execute_process(COMMAND ${GPUBMC_LLVM_CONFIG} --link-static ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(words UNIX_COMMAND "${text}")
  set(${result} ${words} PARENT_SCOPE)
endfunction()
gpubmc_llvm_config(llvm_headers --includedir)
set(GPUBMC_LLVM_HEADERS ${llvm_headers} PARENT_SCOPE)
gpubmc_llvm_config(llvm_libraries --libfiles debuginfodwarf irreader linker scalaropts transformutils)
find_package(Threads REQUIRED)
find_library(GPUBMC_ZLIB NAMES z libz.so.1 REQUIRED)
find_library(GPUBMC_ZSTD NAMES zstd libzstd.so.1 REQUIRED)

set(runtime ${CMAKE_CURRENT_BINARY_DIR}/runtime.bc)
file(GLOB runtime_sources CONFIGURE_DEPENDS runtime/*)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS headers/*)
add_custom_command(
  OUTPUT ${runtime}
  COMMAND ${GPUBMC_CLANG} -target x86_64-linux-gnu -ffreestanding -O1 -Xclang -disable-llvm-passes
          -Xclang -disable-lifetime-markers -fno-strict-aliasing -fno-finite-loops -Wall -Werror -emit-llvm
          -I ${CMAKE_CURRENT_SOURCE_DIR}/headers -c ${CMAKE_CURRENT_SOURCE_DIR}/runtime/runtime.c -o ${runtime}
  DEPENDS ${runtime_sources} ${headers}
  VERBATIM)
set(tracer ${CMAKE_CURRENT_BINARY_DIR}/tracer.so)
add_custom_command(
  OUTPUT ${tracer}
  COMMAND ${GPUBMC_CLANG} -O2 -Wall -Werror -shared -fPIC -s ${CMAKE_CURRENT_SOURCE_DIR}/cache/tracer.c -ldl -o ${tracer}
  DEPENDS cache/tracer.c cache/trace_record.h
  VERBATIM)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DHEADERS=${CMAKE_CURRENT_SOURCE_DIR}/headers -DRUNTIME=${runtime} -DOUTPUT=${embedded}
          -DTRACER=${tracer} -P ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake
  DEPENDS Embed.cmake ${runtime} ${tracer} ${headers}
  VERBATIM)

gpubmc_component(frontend PUBLIC gpubmc_core
  PRIVATE gpubmc_ptx_opcode ${llvm_libraries} ${GPUBMC_ZLIB} ${GPUBMC_ZSTD} Threads::Threads)
file(GLOB stages CONFIGURE_DEPENDS cache/*.cpp concolic/*.cpp host/*.cpp ptx/*.cpp ptx_file/*.cpp passes/*.cpp lower/*.cpp)
target_sources(gpubmc_frontend PRIVATE ${stages} ${embedded})
target_include_directories(gpubmc_frontend SYSTEM PRIVATE ${llvm_headers})
set_source_files_properties(find_clang.cpp PROPERTIES COMPILE_DEFINITIONS GPUBMC_CLANG_OF_BUILD="${GPUBMC_CLANG}"
                                                      SKIP_PRECOMPILE_HEADERS ON)
target_precompile_headers(gpubmc_frontend PRIVATE <llvm/IR/IRBuilder.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h>
                          <llvm/IR/DebugInfo.h> <llvm/Analysis/LoopInfo.h> <llvm/IR/Dominators.h>)
target_link_options(gpubmc_frontend INTERFACE LINKER:--gc-sections)
