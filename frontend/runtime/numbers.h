// Numbers from text, and the C library's random numbers.
#pragma once

#include "utilities.h"

enum { RANGE_ERROR = 34 };

int abs(int x) { return x < 0 ? -x : x; }
long labs(long x) { return x < 0 ? -x : x; }
long long llabs(long long x) { return x < 0 ? -x : x; }

static const char* skip_spaces(const char* text) {
  while (isspace(*text)) ++text;
  return text;
}

static unsigned digit_of(char c) { return isdigit(c) ? c - '0' : isalpha(c) ? (c | 32) - 'a' + 10 : 36; }

// `end` is the text itself if that holds no number.
typedef struct {
  unsigned long value;
  const char* end;
} Integer;

static OUT_OF_LINE Integer parse_integer(const char* text, unsigned base, bool is_signed) {
  const char* at = skip_spaces(text);
  const char sign = *at;
  if (sign == '-' || sign == '+') ++at;
  if ((base == 0 || base == 16) && at[0] == '0' && (at[1] | 32) == 'x' && isxdigit(at[2])) {
    at += 2;
    base = 16;
  }
  if (base == 0) base = *at == '0' ? 8 : 10;
  const unsigned long limit = is_signed ? __LONG_MAX__ + (unsigned long)(sign == '-') : ~0UL;
  unsigned long value = 0;
  bool overflows = false;
  const char* first = at;
  for (unsigned digit; (digit = digit_of(*at)) < base; ++at) {
    overflows |= value > (limit - digit) / base;
    value = value * base + digit;
  }
  if (overflows) self()->error_number = RANGE_ERROR;
  return (Integer){overflows ? limit : sign == '-' ? -value : value, at == first ? text : at};
}

typedef struct {
  double value;
  const char* end;
} Real;

static double power_of_ten(unsigned long exponent) {
  double power = 1;
  for (double square = 10; exponent != 0; exponent /= 2, square *= square) {
    if (exponent % 2 != 0) power *= square;
  }
  return power;
}

// Exact for up to 15 digits and a power of ten of at most 22; beyond that the last bits may differ.
static OUT_OF_LINE Real parse_real(const char* text) {
  const char* at = skip_spaces(text);
  const double sign = *at == '-' ? -1 : 1;
  if (*at == '-' || *at == '+') ++at;
  if (strncasecmp(at, "nan", 3) == 0) return (Real){__builtin_nan(""), at + 3};
  if (strncasecmp(at, "inf", 3) == 0)
    return (Real){sign * __builtin_inf(), at + (strncasecmp(at, "infinity", 8) ? 3 : 8)};
  if (at[0] == '0' && (at[1] | 32) == 'x') __gpubmc_unsupported("reading a hexadecimal floating-point number");
  unsigned long digits = 0;
  long exponent = 0;
  bool has_digit = false, in_fraction = false;
  for (char c; isdigit(c = *at) || (c == '.' && !in_fraction); ++at) {
    if (c == '.') {
      in_fraction = true;
      continue;
    }
    has_digit = true;
    const bool fits = digits < 1000000000000000000;
    if (fits) digits = digits * 10 + (c - '0');
    exponent += !fits - in_fraction;
  }
  if (!has_digit) return (Real){0, text};
  if ((*at | 32) == 'e' && !isspace(at[1])) {
    const Integer written = parse_integer(at + 1, 10, true);
    exponent += written.value;
    if (written.end != at + 1) at = written.end;
  }
  const double scale = digits == 0 ? 1 : power_of_ten(labs(exponent));
  return (Real){sign * (exponent < 0 ? digits / scale : digits * scale), at};
}

static unsigned long integer_in(const char* text, char** end, int base, bool is_signed) {
  const Integer number = parse_integer(text, base, is_signed);
  if (end) *end = (char*)number.end;
  return number.value;
}

long strtol(const char* text, char** end, int base) { return integer_in(text, end, base, true); }
long long strtoll(const char* text, char** end, int base) { return integer_in(text, end, base, true); }
unsigned long strtoul(const char* text, char** end, int base) { return integer_in(text, end, base, false); }
unsigned long long strtoull(const char* text, char** end, int base) { return integer_in(text, end, base, false); }
int atoi(const char* text) { return (int)integer_in(text, NULL, 10, true); }
long atol(const char* text) { return integer_in(text, NULL, 10, true); }
long long atoll(const char* text) { return integer_in(text, NULL, 10, true); }

double strtod(const char* text, char** end) {
  const Real number = parse_real(text);
  if (end) *end = (char*)number.end;
  return number.value;
}

float strtof(const char* text, char** end) { return (float)strtod(text, end); }
double atof(const char* text) { return strtod(text, NULL); }

// The sequence that glibc gives: x[n] = x[n - 3] + x[n - 31], from a Lehmer generator's first values, less 310 numbers.
enum { LAG = 31, SHORT_LAG = 3, DISCARDED = 310 };

static struct {
  int lock;
  enum { UNSEEDED, SEEDED, ANY_SEED } state;
  unsigned count;
  unsigned values[LAG];
} generator;

static unsigned step_generator(unsigned count) {
  return generator.values[(count + SHORT_LAG) % LAG] += generator.values[count % LAG];
}

static OUT_OF_LINE void seed_generator(unsigned seed) {
  long value = seed == 0 ? 1 : (int)seed;
  for (unsigned at = 0; at < LAG; ++at) {
    generator.values[at] = (unsigned)value;
    value = (16807 * value % __INT_MAX__ + __INT_MAX__) % __INT_MAX__;
  }
  for (unsigned count = 0; count < DISCARDED; ++count) step_generator(count);
  generator.count = DISCARDED;
  generator.state = SEEDED;
}

bool __gpubmc_is_constant(unsigned);

// A seed that is computed is nearly always the time, and the numbers that follow from it are then unknown.
void srand(unsigned seed) {
  lock_library(&generator.lock);
  if (__gpubmc_is_constant(seed)) {
    seed_generator(seed);
  } else {
    generator.state = ANY_SEED;
  }
  unlock_library(&generator.lock);
}

int rand(void) {
  __gpubmc_assumes("`rand` gives glibc's numbers after a constant seed or none, and any numbers after a computed seed");
  lock_library(&generator.lock);
  const int state = generator.state;
  if (state == UNSEEDED) seed_generator(1);
  const unsigned bits = state == ANY_SEED ? __VERIFIER_nondet_uint() : step_generator(generator.count++);
  unlock_library(&generator.lock);
  return (int)(bits >> 1);
}

void srandom(unsigned seed) { srand(seed); }
long random(void) { return rand(); }

static const unsigned long kMask48 = (1UL << 48) - 1;
static unsigned long state48;
static bool any_seed48;

void srand48(long seed) {
  any_seed48 = !__gpubmc_is_constant((unsigned)seed);
  state48 = (unsigned long)(unsigned)seed << 16 | 0x330e;
}

static unsigned long next48(void) {
  __gpubmc_assumes("`drand48` gives its numbers after a constant seed or none, and any numbers after a computed seed");
  if (any_seed48) return ((unsigned long)__VERIFIER_nondet_uint() << 32 | __VERIFIER_nondet_uint()) & kMask48;
  return state48 = (state48 * 0x5deece66d + 0xb) & kMask48;
}

long lrand48(void) { return (long)(next48() >> 17); }
double drand48(void) { return next48() / (kMask48 + 1.0); }

// std::random_device
DEFINE("_ZNSt13random_device7_M_initERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE", void, void* device,
       void* name) {}
DEFINE("_ZNSt13random_device7_M_finiEv", void, void* device) {}
DEFINE("_ZNSt13random_device9_M_getvalEv", unsigned, void* device) { return __VERIFIER_nondet_uint(); }
