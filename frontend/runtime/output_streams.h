// std::ostream's functions. Only a string stream keeps what is written to it.
#pragma once

#include "input_streams.h"
#include "printing.h"

static OUT_OF_LINE void append(Ios* ios, const char* text, size_t size) {
  File* own = &ios->own;
  const size_t end = ios->written + size;
  if (end > ios->capacity) {
    ios->capacity = 2 * end;
    own->text = memcpy(malloc(2 * end + 1), own->text, own->size);
  }
  memcpy((char*)own->text + ios->written, text, size);
  ios->written = end;
  if (end > own->size) ((char*)own->text)[own->size = end] = 0;
}

static OUT_OF_LINE void append_padded(Ios* ios, const char* text, size_t size) {
  if (ios->flags & LEFT) append(ios, text, size);
  for (; ios->width > (long)size; --ios->width) append(ios, &ios->fill, 1);
  if (!(ios->flags & LEFT)) append(ios, text, size);
  ios->width = 0;
}

static OUT_OF_LINE void append_integer(Ios* ios, unsigned long value, bool is_signed) {
  char buffer[LONGEST_NUMBER], *end = buffer;
  if (is_signed && (long)value < 0 && base_of(ios) == 10) *end++ = '-', value = -value;
  append_padded(ios, buffer, print_integer(end, value, base_of(ios), 1, 'a') - buffer);
}

static OUT_OF_LINE void append_real(Ios* ios, double value) {
  char buffer[LONGEST_NUMBER];
  const char style = ios->flags & FIXED ? 'f' : ios->flags & SCIENTIFIC ? 'e' : 'g';
  append_padded(ios, buffer, print_real(buffer, value, style, (int)ios->precision) - buffer);
}

static OUT_OF_LINE void append_character(Ios* ios, char c) { append_padded(ios, &c, 1); }

static void append_truth(Ios* ios, bool holds) {
  const char* text = ios->flags & BOOLALPHA ? (holds ? "true" : "false") : (holds ? "1" : "0");
  append_padded(ios, text, strlen(text));
}

#define INSERTER(symbol, statement, ...)                           \
  DEFINE(symbol, void*, void* stream __VA_OPT__(, ) __VA_ARGS__) { \
    Ios* ios = ios_of(stream);                                     \
    if (ios->keeps_output) statement;                              \
    return stream;                                                 \
  }

// Text is read even where it is dropped: that can race or fault.
static void* insert_text(void* stream, const char* text, size_t size) {
  Ios* ios = ios_of(stream);
  ios->keeps_output ? append_padded(ios, text, size) : read_bytes(text, size);
  return stream;
}

#define WITH_TRAITS "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_"
#define MANIPULATOR TRAITS "RSt13basic_ostreamIT_T0_ES6_"

INSERTER("_ZNSolsEb", append_truth(ios, value), bool value)
INSERTER("_ZNSolsEs", append_integer(ios, value, true), short value)
INSERTER("_ZNSolsEt", append_integer(ios, value, false), unsigned short value)
INSERTER("_ZNSolsEi", append_integer(ios, base_of(ios) == 10 ? (long)value : (unsigned)value, true), int value)
INSERTER("_ZNSolsEj", append_integer(ios, value, false), unsigned value)
INSERTER("_ZNSolsEl", append_integer(ios, value, true), long value)
INSERTER("_ZNSolsEm", append_integer(ios, value, false), long value)
INSERTER("_ZNSolsEx", append_integer(ios, value, true), long value)
INSERTER("_ZNSolsEy", append_integer(ios, value, false), long value)
INSERTER("_ZNSolsEf", append_real(ios, value), float value)
INSERTER("_ZNSolsEd", append_real(ios, value), double value)
INSERTER("_ZNSolsEPKv", __gpubmc_unsupported("printing an address to a string"), void* address)
INSERTER("_ZNSo3putEc", append_character(ios, c), char c)
INSERTER(WITH_TRAITS "c", append_character(ios, c), char c)
INSERTER(WITH_TRAITS "a", append_character(ios, c), char c)
INSERTER(WITH_TRAITS "h", append_character(ios, c), char c)
INSERTER("_ZSt4endl" MANIPULATOR, append(ios, "\n", 1))

DEFINE(WITH_TRAITS "PKc", void*, void* stream, const char* text) { return insert_text(stream, text, strlen(text)); }

DEFINE("_ZStlsIcSt11char_traitsIcESaIcEERSt13basic_ostreamIT_T0_ES7_RKNSt7__cxx1112basic_stringIS4_S5_T1_EE", void*,
       void* stream, String* string) {
  return insert_text(stream, string->text, string->size);
}

DEFINE("_ZSt16__ostream_insert" MANIPULATOR "PKS3_l", void*, void* stream, const char* text, long size) {
  return insert_text(stream, text, size);
}

DEFINE("_ZNSo5writeEPKcl", void*, void* stream, const char* text, long size) {
  Ios* ios = ios_of(stream);
  ios->keeps_output ? append(ios, text, size) : read_bytes(text, size);
  return stream;
}

DEFINE("_ZSt5flush" MANIPULATOR, void*, void* stream) { return stream; }
DEFINE("_ZNSo5flushEv", void*, void* stream) { return stream; }
DEFINE("_ZNSolsEPFRSoS_E", void*, void* stream, void* (*manipulator)(void*)) { return manipulator(stream); }
DEFINE("_ZNSolsEPFRSt8ios_baseS0_E", void*, void* stream, void* (*manipulator)(void*)) {
  return manipulator(ios_of(stream)), stream;
}
