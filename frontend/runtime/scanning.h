// The scanf family.
#pragma once

#include <stdarg.h>

#include "files.h"
#include "numbers.h"

// Reads the h, l, z, j and t of a conversion, and gives the size of the integer that they name.
static unsigned integer_size(const char** format) {
  unsigned size = 4;
  for (char c; (c = **format) == 'h' || c == 'l' || c == 'z' || c == 'j' || c == 't'; ++*format) {
    size = c == 'h' ? size / 2 : 8;
  }
  return size;
}

static unsigned read_digits(const char** format) {
  unsigned number = 0;
  for (; isdigit(**format); ++*format) number = number * 10 + (**format - '0');
  return number;
}

static void store_integer(void* to, unsigned size, unsigned long value) {
  if (size == 1) *(char*)to = (char)value;
  if (size == 2) *(short*)to = (short)value;
  if (size == 4) *(int*)to = (int)value;
  if (size == 8) *(long*)to = (long)value;
}

// `set` follows the opening bracket, and `close` is the closing one.
static bool is_in_set(char c, const char* set, const char* close) {
  const bool is_inverted = *set == '^';
  for (set += is_inverted; set < close; ++set) {
    const char low = *set;
    if (set + 2 < close && set[1] == '-') set += 2;
    if (c >= low && c <= *set) return !is_inverted;
  }
  return is_inverted;
}

// These two give the end of what they read, which is `text` if nothing matches.
static const char* scan_characters(const char* text, const char** format, size_t width, char* to) {
  const char conversion = **format;
  const char* set = *format + 1;
  if (conversion == '[') *format = strchr(set + (*set == '^') + 1, ']');
  if (width == 0) width = conversion == 'c' ? 1 : (size_t)-1;
  size_t length = 0;
  for (char c; length < width && (c = text[length]) != 0; ++length) {
    if (conversion == 's' ? isspace(c) : conversion == '[' && !is_in_set(c, set, *format)) break;
    if (to) to[length] = c;
  }
  if (to && length > 0 && conversion != 'c') to[length] = 0;
  return text + length;
}

static const char* scan_number(const char* text, char conversion, unsigned size, void* to) {
  const int letter = tolower(conversion);
  if (letter == 'f' || letter == 'g' || letter == 'e') {
    const Real number = parse_real(text);
    if (to && number.end != text && size == 8) *(double*)to = number.value;
    if (to && number.end != text && size != 8) *(float*)to = (float)number.value;
    return number.end;
  }
  const int base = letter == 'd' || letter == 'u' ? 10 : letter == 'x' ? 16 : letter == 'o' ? 8 : 0;
  if (base == 0 && letter != 'i') __gpubmc_unsupported("this conversion of `scanf`");
  const Integer number = parse_integer(text, base, letter == 'd' || letter == 'i');
  if (to && number.end != text) store_integer(to, size, number.value);
  return number.end;
}

static OUT_OF_LINE Integer scan(const char* const start, const char* format, va_list arguments) {
  const char* text = start;
  long assigned = 0;
  for (; *format != 0; ++format) {
    if (isspace(*format)) {
      text = skip_spaces(text);
      continue;
    }
    if (*format != '%' || *++format == '%') {
      if (*text != *format) break;
      ++text;
      continue;
    }
    void* to = *format == '*' ? (++format, NULL) : va_arg(arguments, void*);
    const unsigned width = read_digits(&format), size = integer_size(&format);
    const char conversion = *format;
    if (conversion == 'n') {
      if (to) store_integer(to, size, text - start);
      continue;
    }
    if (conversion != 'c' && conversion != '[') text = skip_spaces(text);
    const bool is_text = conversion == 'c' || conversion == 's' || conversion == '[';
    const char* end = is_text ? scan_characters(text, &format, width, to) : scan_number(text, conversion, size, to);
    if (end == text) break;
    if (width != 0 && end - text > width) __gpubmc_unsupported("a width that cuts a number in `scanf`");
    text = end;
    assigned += to != NULL;
  }
  return (Integer){assigned == 0 && *format != 0 && *text == 0 ? END_OF_FILE : assigned, text};
}

int vfscanf(File* file, const char* format, va_list arguments) {
  const Integer assigned = scan(unread(file), format, arguments);
  read_up_to(file, assigned.end);
  return (int)assigned.value;
}

#define WITH_ARGUMENTS(last, expression) \
  va_list arguments;                     \
  va_start(arguments, last);             \
  return (int)(expression)

int fscanf(File* file, const char* format, ...) { WITH_ARGUMENTS(format, vfscanf(file, format, arguments)); }
int scanf(const char* format, ...) { WITH_ARGUMENTS(format, vfscanf(stdin, format, arguments)); }
int sscanf(const char* text, const char* format, ...) { WITH_ARGUMENTS(format, scan(text, format, arguments).value); }
