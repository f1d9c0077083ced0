// A library that is preloaded into clang, and records what it asks of the C library. Clang's own list of dependencies
// would not do: it lacks the files that were looked for in vain, the driver's searches, the environment and the clock.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "trace_record.h"

// Defines what takes the place of the C library's function `name`, which it can call as NEXT(name).
#define TRACED(result, name, ...)                   \
  result traced_##name(__VA_ARGS__) __asm__(#name); \
  static __typeof__(traced_##name)* next_##name;    \
  result traced_##name(__VA_ARGS__)
#define NEXT(name) (next_##name ? next_##name : (next_##name = dlsym(RTLD_NEXT, #name)))

static int records = -1;
static int has_lost_record;

static const char* variable(const char* name) {
  const size_t length = strlen(name);
  for (char** entry = environ; entry != NULL && *entry != NULL; ++entry) {
    if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') return *entry + length + 1;
  }
  return NULL;
}

static void write_record(struct TraceRecord record, const char* name) {
  const int error = errno;
  if (records < 0 && variable(GPUBMC_TRACE_VARIABLE) != NULL)
    records = (int)syscall(SYS_openat, AT_FDCWD, variable(GPUBMC_TRACE_VARIABLE), O_WRONLY | O_APPEND | O_CLOEXEC);
  record.length = strlen(name);
  const struct iovec parts[] = {{&record, sizeof record}, {(void*)name, record.length}};
  if (writev(records, parts, 2) != (ssize_t)(sizeof record + record.length)) has_lost_record = 1;
  errno = error;
}

static void note(int kind, const char* name) { write_record((struct TraceRecord){.kind = kind}, name); }

// Files get their times from the coarse clock, and some file systems keep only every other second.
static int is_fresh(struct timespec changed) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  if (changed.tv_nsec == 0) changed.tv_sec += 2;
  return changed.tv_sec != now.tv_sec ? changed.tv_sec > now.tv_sec : changed.tv_nsec >= now.tv_nsec;
}

static void note_path(int kind, const char* path) {
  const int error = errno;
  struct stat status;
  struct TraceRecord record = {.stamp = trace_stamp(kind, path, &status), .kind = kind};
  record.is_fresh = record.stamp != 0 && (S_ISREG(status.st_mode) || kind == kTraceList) && is_fresh(status.st_ctim);
  write_record(record, path);
  errno = error;
}

// A failure for want of memory or of descriptors says nothing about the path.
static void note_outcome(int has_failed) {
  if (has_failed && errno != ENOENT && errno != ENOTDIR && errno != EACCES) note(kTraceUnrepeatable, "");
}

static int note_library(struct dl_phdr_info* library, size_t size, void* unused) {
  if (strchr(library->dlpi_name, '/') != NULL) note_path(kTraceLook, library->dlpi_name);
  return 0;
}

__attribute__((constructor)) static void start(void) {
  char program[4096] = "";
  if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) has_lost_record = 1;
  note(kTraceStart, program);
  note_path(kTraceLook, program);
  dl_iterate_phdr(note_library, NULL);
}

__attribute__((destructor)) static void end(void) {
  if (!has_lost_record) note(kTraceEnd, "");
}

#define TRACED_OPEN(name)                                                        \
  TRACED(int, name, const char* path, int flags, ...) {                          \
    va_list rest;                                                                \
    va_start(rest, flags);                                                       \
    const int mode = (flags & O_CREAT) != 0 ? va_arg(rest, int) : 0;             \
    va_end(rest);                                                                \
    note_path((flags & O_ACCMODE) == O_RDONLY ? kTraceRead : kTraceWrite, path); \
    const int result = NEXT(name)(path, flags, mode);                            \
    note_outcome(result < 0);                                                    \
    return result;                                                               \
  }
TRACED_OPEN(open)
TRACED_OPEN(open64)

#define TRACED_PATH(kind, type, failure, name, arguments, ...) \
  TRACED(type, name, __VA_ARGS__) {                            \
    note_path(kind, path);                                     \
    type result = NEXT(name) arguments;                        \
    note_outcome(result == failure);                           \
    return result;                                             \
  }
// A program that was built for glibc before 2.33 calls the forms with a version.
#define TRACED_STAT(name, versioned)                                                     \
  TRACED_PATH(kTraceLook, int, -1, name, (path, status), const char* path, void* status) \
  TRACED_PATH(kTraceLook, int, -1, versioned, (version, path, status), int version, const char* path, void* status)
TRACED_STAT(stat, __xstat)
TRACED_STAT(stat64, __xstat64)
TRACED_STAT(lstat, __lxstat)
TRACED_STAT(lstat64, __lxstat64)
TRACED_PATH(kTraceLook, int, -1, access, (path, mode), const char* path, int mode)
TRACED_PATH(kTraceList, void*, NULL, opendir, (path), const char* path)
TRACED_PATH(kTraceResolve, char*, NULL, realpath, (path, buffer), const char* path, char* buffer)
TRACED_PATH(kTraceResolve, char*, NULL, __realpath_chk, (path, buffer, size), const char* path, char* buffer,
            size_t size)

// It does not call the next one, since dlsym may ask for a variable itself.
const char* traced_getenv(const char* name) __asm__("getenv");
const char* traced_getenv(const char* name) {
  note(kTraceVariable, name);
  return variable(name);
}

// For __DATE__, __TIME__ and __TIMESTAMP__.
TRACED(void*, localtime, const void* time) {
  note(kTraceUnrepeatable, "");
  return NEXT(localtime)(time);
}

TRACED(void*, localtime_r, const void* time, void* result) {
  note(kTraceUnrepeatable, "");
  return NEXT(localtime_r)(time, result);
}

TRACED(int, chdir, const char* path) {
  note(kTraceUnrepeatable, "");
  return NEXT(chdir)(path);
}
