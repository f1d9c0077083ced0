// A report ends the program with a status of its own: the usual 1 would pass for a violation.
extern "C" {

// LLVM's headers poison its pools when they are sanitized, and its libraries, which are not, never undo that.
const char* __asan_default_options() { return "exitcode=66:allow_user_poisoning=0"; }
const char* __ubsan_default_options() { return "exitcode=66:print_stacktrace=1"; }
// Its usual sleep at each exit would outlast the time that an interrupted suite is given.
const char* __tsan_default_options() { return "exitcode=66:halt_on_error=1:atexit_sleep_ms=0"; }
}
