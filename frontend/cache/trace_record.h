// What tracer.c writes and trace.cpp reads: a record, followed by its name, for each thing that clang asks of the
// system.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

// Names the file of records.
#define GPUBMC_TRACE_VARIABLE "GPUBMC_TRACE"

enum TraceKind {
  kTraceStart = 'S',     // of a process; the name is its program
  kTraceEnd = 'E',       // of a process that lost no record
  kTraceLook = 'l',      // whether a path exists, and as what
  kTraceRead = 'r',      // a file
  kTraceList = 'd',      // a folder
  kTraceResolve = 'p',   // a path, through its links
  kTraceWrite = 'w',     // a file
  kTraceVariable = 'v',  // of the environment
  kTraceUnrepeatable = '!',
};

struct TraceRecord {
  unsigned long long stamp;  // of the path, before clang used it
  int kind;
  int is_fresh;  // it changed so lately that a further change might leave the stamp as it is
  unsigned long long length;
};

// A number that changes when the file does. A folder's entries count only if it is listed.
static inline unsigned long long trace_stamp(int kind, const char* path, struct stat* status) {
  const unsigned long long prime = 0x9e3779b97f4a7c15ULL;
  if (fstatat(AT_FDCWD, path, status, 0) != 0) return 0;
  const unsigned long long identity = status->st_ino * prime + status->st_mode;
  if (!S_ISREG(status->st_mode) && kind != kTraceList) return identity;
  return ((identity * prime + status->st_size) * prime + status->st_ctim.tv_sec) * prime + status->st_ctim.tv_nsec;
}
