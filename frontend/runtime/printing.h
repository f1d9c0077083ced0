// The sprintf family. Output to a file is dropped by passes/library.cpp, and only its text is read.
#pragma once

#include "scanning.h"

enum { LONGEST_NUMBER = 64 };

// These write forwards from `to`, and give the end.
static char* print_integer(char* to, unsigned long value, unsigned base, int least_digits, char letter_a) {
  int digits = 0;
  for (unsigned long rest = value; rest != 0 || digits < least_digits; rest /= base) ++digits;
  for (int at = digits; at-- > 0; value /= base)
    to[at] = (char)(value % base + (value % base < 10 ? '0' : letter_a - 10));
  return to + digits;
}

static unsigned long rounded(double value) { return (unsigned long)__builtin_rint(value); }

static char* print_fixed(char* to, double value, int precision) {
  if (value >= 1e19 || precision > 18) __gpubmc_unsupported("printing this many digits to a string");
  const double unit = power_of_ten(precision);
  unsigned long whole = precision == 0 ? rounded(value) : (unsigned long)value;
  unsigned long fraction = precision == 0 ? 0 : rounded((value - whole) * unit);
  if (fraction >= unit) ++whole, fraction = 0;
  to = print_integer(to, whole, 10, 1, 0);
  if (precision > 0) *to++ = '.';
  return print_integer(to, fraction, 10, precision, 0);
}

// The last digit may differ from the C library's, which computes exactly.
static OUT_OF_LINE char* print_real(char* to, double value, char conversion, int precision) {
  if (__builtin_signbit(value)) *to++ = '-', value = -value;
  if (value - value != 0) return (char*)memcpy(to, value == value ? "inf" : "nan", 3) + 3;
  const int style = tolower(conversion);
  if (style == 'f') return print_fixed(to, value, precision);
  if (style == 'g' && precision > 0) --precision;
  int exponent = 0;
  double scaled = value;
  for (; scaled != 0 && scaled < 1; scaled *= 10) --exponent;
  for (; scaled >= 10 - 0.5 / power_of_ten(precision); scaled /= 10) ++exponent;
  const bool is_plain = style == 'g' && exponent >= -4 && exponent <= precision;
  if (is_plain) precision -= exponent;
  to = print_fixed(to, is_plain ? value : scaled, precision);
  if (style == 'g' && precision > 0) {
    while (to[-1] == '0') --to;
    if (to[-1] == '.') --to;
  }
  if (is_plain) return to;
  *to++ = isupper(conversion) ? 'E' : 'e';
  *to++ = exponent < 0 ? '-' : '+';
  return print_integer(to, abs(exponent), 10, 2, 0);
}

typedef struct {
  char* text;
  size_t capacity, length;
} Output;

static void put(Output* output, char c) {
  if (++output->length < output->capacity) output->text[output->length - 1] = c;
}

static char* print_number(char* to, char conversion, unsigned size, int precision, va_list arguments) {
  const int letter = tolower(conversion);
  if (letter == 'f' || letter == 'e' || letter == 'g') {
    return print_real(to, va_arg(arguments, double), conversion, precision < 0 ? 6 : precision);
  }
  if (!strchr("diuxo", letter) || precision > LONGEST_NUMBER - 2) __gpubmc_unsupported("this conversion of `sprintf`");
  const unsigned spare = 64 - 8 * size;
  unsigned long value = (size == 8 ? va_arg(arguments, unsigned long) : va_arg(arguments, unsigned)) << spare;
  if ((letter == 'd' || letter == 'i') && (long)value < 0) *to++ = '-', value = -value;
  const unsigned base = letter == 'x' ? 16 : letter == 'o' ? 8 : 10;
  return print_integer(to, value >> spare, base, precision < 0 ? 1 : precision, conversion == 'X' ? 'A' : 'a');
}

// `format` follows the percent sign. Gives the conversion's last character.
static const char* print_conversion(Output* output, const char* format, va_list arguments) {
  bool pads_right = false, pads_zeros = false;
  char sign = 0;
  for (char c; (c = *format) == '-' || c == '0' || c == '+' || c == ' '; ++format) {
    pads_right |= c == '-';
    pads_zeros |= c == '0';
    if (c == '+' || (c == ' ' && sign == 0)) sign = c;
  }
  int width = *format == '*' ? (++format, va_arg(arguments, int)) : (int)read_digits(&format), precision = -1;
  if (*format == '.') precision = *++format == '*' ? (++format, va_arg(arguments, int)) : (int)read_digits(&format);
  if (width < 0) pads_right = true, width = -width;
  const unsigned size = integer_size(&format);

  char buffer[LONGEST_NUMBER];
  const char *text = buffer, *end = buffer + 1;
  if (*format == 's') {
    text = va_arg(arguments, const char*);
    end = text + strnlen(text, (size_t)precision);
  } else if (*format == 'c') {
    *buffer = (char)va_arg(arguments, int);
  } else {
    end = print_number(buffer, *format, size, precision, arguments);
    if (*text == '-') sign = *text++;
  }
  if (strchr("scuxXo", *format)) sign = 0;
  int padding = width - (int)(end - text) - (sign != 0);
  for (; !pads_right && !pads_zeros && padding > 0; --padding) put(output, ' ');
  if (sign) put(output, sign);
  for (; !pads_right && padding > 0; --padding) put(output, '0');
  while (text < end) put(output, *text++);
  for (; padding > 0; --padding) put(output, ' ');
  return format;
}

OUT_OF_LINE int vsnprintf(char* text, size_t capacity, const char* format, va_list arguments) {
  Output output = {text, capacity};
  for (; *format != 0; ++format) {
    if (*format != '%' || *++format == '%') {
      put(&output, *format);
    } else {
      format = print_conversion(&output, format, arguments);
    }
  }
  if (capacity > 0) text[output.length < capacity ? output.length : capacity - 1] = 0;
  return (int)output.length;
}

int vsprintf(char* text, const char* format, va_list arguments) {
  return vsnprintf(text, (size_t)-1, format, arguments);
}
int sprintf(char* text, const char* format, ...) { WITH_ARGUMENTS(format, vsprintf(text, format, arguments)); }
int snprintf(char* text, size_t capacity, const char* format, ...) {
  WITH_ARGUMENTS(format, vsnprintf(text, capacity, format, arguments));
}

void __gpubmc_read_text(const char* text) {
  if (text != NULL) strlen(text);
}

static const char* skip_any(const char* format, const char* set) { return format + strspn(format, set); }

// Takes the next argument, which a host's caller has put in eight bytes and a device's at its own alignment.
static const char* next_argument(const char** arguments, size_t size, bool is_packed) {
  if (!is_packed) size = 8;
  const char* argument = *arguments + (-(size_t)*arguments & (size - 1));
  *arguments = argument + size;
  return argument;
}

static OUT_OF_LINE void read_printed(const char* format, const char* arguments, bool is_packed) {
  while ((format = strchr(format, '%')) != NULL) {
    format = skip_any(format + 1, "-+ #'0123456789");
    if (*format == '$') __gpubmc_unsupported("printing an argument by its position");
    if (*format == '*') ++format, next_argument(&arguments, 4, is_packed);
    int precision = -1;
    if (*format == '.' && *++format == '*') {
      ++format, precision = *(const int*)next_argument(&arguments, 4, is_packed);
    } else if (format[-1] == '.') {
      precision = (int)read_digits(&format);
    }
    const bool is_long = integer_size(&format) == 8;
    format = skip_any(format, "L");
    const char conversion = *format;
    if (conversion == 0) return;
    ++format;
    if (conversion == '%' || conversion == 'm') continue;
    if (conversion == 'n') __gpubmc_unsupported("printing with `%n`");
    const char* argument = next_argument(&arguments, is_long || !strchr("diouxXc", conversion) ? 8 : 4, is_packed);
    const char* text = conversion == 's' ? *(const char* const*)argument : NULL;
    if (text != NULL) strnlen(text, (size_t)(precision < 0 ? -1 : precision));
  }
}

// host/calls.cpp calls these. passes/variadics.cpp has put all arguments of a list in memory.
void __gpubmc_read_printed_list(const char* format, va_list list) {
  read_printed(format, list->overflow_arg_area, false);
}
void __gpubmc_read_printed_struct(const char* format, const char* fields) { read_printed(format, fields, true); }

void __gpubmc_read_printed(const char* format, ...) {
  va_list list;
  va_start(list, format);
  __gpubmc_read_printed_list(format, list);
  va_end(list);
}
