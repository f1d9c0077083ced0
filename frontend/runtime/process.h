// What a process asks of its surroundings: the time, the environment, which is empty, and its options.
#pragma once

#include "utilities.h"

enum { MILLION = 1000000 };

typedef struct {
  long seconds, fraction;
} Time;

static long now(void) {
  __gpubmc_assumes("a thread's clock starts at 0, and moves on by 1 microsecond to 71 minutes at each reading");
  return self()->microseconds += __VERIFIER_nondet_uint() + 1L;
}

DEFINE("_ZNSt6chrono3_V212steady_clock3nowEv", long, void) { return now() * 1000; }
DEFINE("_ZNSt6chrono3_V212system_clock3nowEv", long, void) { return now() * 1000; }
long clock(void) { return now(); }
double omp_get_wtime(void) { return (double)now() / MILLION; }
double difftime(long later, long earlier) { return (double)(later - earlier); }

long time(long* copy) {
  const long seconds = now() / MILLION;
  if (copy) *copy = seconds;
  return seconds;
}

int clock_gettime(int clock, Time* time) {
  const long microseconds = now();
  *time = (Time){microseconds / MILLION, microseconds % MILLION * 1000};
  return 0;
}

int gettimeofday(Time* time, void* zone) {
  const long microseconds = now();
  *time = (Time){microseconds / MILLION, microseconds % MILLION};
  return 0;
}

int* __errno_location(void) { return &self()->error_number; }
char* strerror(int number) { return "error"; }
char* getenv(const char* name) { return __gpubmc_assumes("no environment variable is set"), NULL; }

char* optarg;
int optind = 1, opterr = 1, optopt;

int getopt(int count, char* const* arguments, const char* letters) {
  static int taken;  // letters of the current argument
  if (optind >= count) return -1;
  char* argument = arguments[optind];
  if (argument[0] != '-' || argument[1] == 0) {
    for (int later = optind; later < count && *letters != '+'; ++later) {
      if (arguments[later][0] == '-') __gpubmc_unsupported("`getopt` with an option after an operand");
    }
    return -1;
  }
  if (strcmp(argument, "--") == 0) return ++optind, -1;
  optopt = argument[++taken];
  char* rest = argument + taken + 1;
  const char* known = optopt == ':' ? NULL : strchr(letters, optopt);
  const bool has_value = known && known[1] == ':';
  if (has_value || *rest == 0) ++optind, taken = 0;
  optarg = has_value && *rest != 0 ? rest : NULL;
  if (has_value && *rest == 0 && known[2] != ':') {
    if (optind == count) return *letters == ':' ? ':' : '?';
    optarg = arguments[optind++];
  }
  return known ? optopt : '?';
}
