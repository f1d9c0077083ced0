// std::istream's functions.
#pragma once

#include "scanning.h"
#include "stream_objects.h"

// Where an extraction starts, or null if it fails at once.
static const char* start_reading(Ios* ios, bool is_formatted) {
  if (ios->state != 0) return ios->state |= FAILED, NULL;
  const char* text = unread(ios->file);
  return is_formatted && (ios->flags & SKIP_SPACES) ? skip_spaces(text) : text;
}

static bool stop_reading(Ios* ios, const char* start, const char* end) {
  File* file = ios->file;
  file->position = end - file->text;
  ios->state = (file->position >= file->size ? AT_END : 0) | (end == start ? FAILED : 0);
  return end != start;
}

static unsigned base_of(const Ios* ios) { return ios->flags & HEXADECIMAL ? 16 : ios->flags & OCTAL ? 8 : 10; }

// The target is left alone only if there is nothing more to read.
static OUT_OF_LINE void extract_number(void* stream, void* to, unsigned size, bool is_signed, bool is_real) {
  Ios* ios = ios_of(stream);
  const char* text = start_reading(ios, true);
  if (text == NULL || (*text == 0 && !stop_reading(ios, text, text))) return;
  if (is_real) {
    const Real number = parse_real(text);
    if (size == 4) *(float*)to = (float)number.value;
    if (size == 8) *(double*)to = number.value;
    stop_reading(ios, text, number.end);
    return;
  }
  const Integer number = parse_integer(text, base_of(ios), is_signed);
  const unsigned spare = 64 - 8 * size;
  const long value = (long)number.value;
  const bool fits = is_signed ? (long)(number.value << spare) >> spare == value : (labs(value) & ~(~0UL >> spare)) == 0;
  if (!fits) __gpubmc_unsupported("reading a number that does not fit its variable");
  store_integer(to, size, number.value);
  stop_reading(ios, text, number.end);
}

#define EXTRACTOR(letter, size, is_signed, is_real)                      \
  DEFINE("_ZNSirsER" letter, void*, void* stream, void* to) {            \
    return extract_number(stream, to, size, is_signed, is_real), stream; \
  }

EXTRACTOR("b", 1, false, false)
EXTRACTOR("s", 2, true, false)
EXTRACTOR("t", 2, false, false)
EXTRACTOR("i", 4, true, false)
EXTRACTOR("j", 4, false, false)
EXTRACTOR("l", 8, true, false)
EXTRACTOR("m", 8, false, false)
EXTRACTOR("x", 8, true, false)
EXTRACTOR("y", 8, false, false)
EXTRACTOR("f", 4, true, true)
EXTRACTOR("d", 8, true, true)

static OUT_OF_LINE int extract_character(void* stream, bool is_formatted) {
  Ios* ios = ios_of(stream);
  const char* text = start_reading(ios, is_formatted);
  if (text == NULL) return END_OF_FILE;
  if (text == ios->file->text + ios->file->size) return stop_reading(ios, text, text), END_OF_FILE;
  ios->file->position = text + 1 - ios->file->text;
  return (unsigned char)*text;
}

static void* extract_into(void* stream, char* to, bool is_formatted) {
  const int c = extract_character(stream, is_formatted);
  if (c != END_OF_FILE) *to = (char)c;
  return stream;
}

DEFINE("_ZStrs" TRAITS "RSt13basic_istreamIT_T0_ES6_RS3_", void*, void* stream, char* to) {
  return extract_into(stream, to, true);
}
DEFINE("_ZNSi3getERc", void*, void* stream, char* to) { return extract_into(stream, to, false); }
DEFINE("_ZNSi3getEv", int, void* stream) { return extract_character(stream, false); }

DEFINE("_ZNSi4peekEv", int, void* stream) {
  Ios* ios = ios_of(stream);
  if (start_reading(ios, false) == NULL) return END_OF_FILE;
  const int c = peek_at(ios->file);
  if (c == END_OF_FILE) ios->state = AT_END;
  return c;
}

static OUT_OF_LINE void* ignore(void* stream, long count, int last) {
  Ios* ios = ios_of(stream);
  if (start_reading(ios, false) == NULL) return stream;
  for (; count > 0; --count) {
    const int c = fgetc(ios->file);
    if (c == END_OF_FILE) ios->state = AT_END;
    if (c == END_OF_FILE || c == last) break;
  }
  return stream;
}

DEFINE("_ZNSi6ignoreEv", void*, void* stream) { return ignore(stream, 1, END_OF_FILE); }
DEFINE("_ZNSi6ignoreEl", void*, void* stream, long count) { return ignore(stream, count, END_OF_FILE); }
DEFINE("_ZNSi6ignoreEli", void*, void* stream, long count, int last) { return ignore(stream, count, last); }

DEFINE("_ZNSi4readEPcl", void*, void* stream, char* to, long count) {
  Ios* ios = ios_of(stream);
  if (start_reading(ios, false) && fread(to, 1, count, ios->file) < (size_t)count) ios->state = AT_END | FAILED;
  return stream;
}

#define TO_STRING "IcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_T1_EE"

DEFINE("_ZStrs" TO_STRING, OUT_OF_LINE void*, void* stream, String* word) {
  Ios* ios = ios_of(stream);
  const char *text = start_reading(ios, true), *end = text;
  if (text == NULL) return stream;
  while (*end != 0 && !isspace(*end)) ++end;
  if (stop_reading(ios, text, end)) assign(word, text, end - text);
  return stream;
}

static OUT_OF_LINE void* read_line(void* stream, String* line, char last) {
  Ios* ios = ios_of(stream);
  const char *text = start_reading(ios, false), *end = text;
  if (text == NULL) return stream;
  const char* limit = ios->file->text + ios->file->size;
  while (end < limit && *end != last) ++end;
  assign(line, text, end - text);
  stop_reading(ios, text, end + (end < limit));
  if (end < limit) ios->state = 0;
  return stream;
}

DEFINE("_ZSt7getline" TO_STRING, void*, void* stream, String* line) { return read_line(stream, line, '\n'); }
DEFINE("_ZSt7getline" TO_STRING "S4_", void*, void* stream, String* line, char last) {
  return read_line(stream, line, last);
}
DEFINE("_ZNSirsEPFRSt8ios_baseS0_E", void*, void* stream, void* (*manipulator)(void*)) {
  return manipulator(ios_of(stream)), stream;
}
