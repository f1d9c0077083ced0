# Every program of a sanitized build carries the sanitizers' options, so that it behaves the same however it is started.
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize=")
  add_library(gpubmc_sanitizer_options OBJECT tests/sanitizer_options.cpp)
  link_libraries($<TARGET_OBJECTS:gpubmc_sanitizer_options>)
  # Optimising these would take longer than they run in the tests.
  set(GPUBMC_UNOPTIMISED frontend litmus repair explain render scan cli)
endif()
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize=thread")
  include_directories(BEFORE tests/threads_for_tbb)
endif()
set(GPUBMC_BORROW_FROM "" CACHE PATH "A release build from which a sanitized one takes all but the core and the engines")
