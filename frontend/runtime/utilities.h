// <string.h>, <stdlib.h> and <assert.h>.
#pragma once

#include <stddef.h>

void* malloc(size_t);
void* memcpy(void*, const void*, size_t);
_Noreturn void __gpubmc_fail(const char* message);

// Old C may call it without including its header.
void assert(int holds) {
  if (!holds) __gpubmc_fail("an assertion fails");
}

int abs(int x) { return x < 0 ? -x : x; }
long labs(long x) { return x < 0 ? -x : x; }
long long llabs(long long x) { return x < 0 ? -x : x; }

long atol(const char* text) {
  while (*text == ' ' || (*text >= '\t' && *text <= '\r')) ++text;
  const int sign = *text == '-' ? -1 : 1;
  if (*text == '-' || *text == '+') ++text;
  long value = 0;
  for (; *text >= '0' && *text <= '9'; ++text) value = value * 10 + (*text - '0');
  return sign * value;
}

int atoi(const char* text) { return (int)atol(text); }

int posix_memalign(void** memory, size_t alignment, size_t size) {
  *memory = malloc(size);
  return 0;
}

int memcmp(const void* a, const void* b, size_t size) {
  for (size_t at = 0; at < size; ++at) {
    const int difference = ((const unsigned char*)a)[at] - ((const unsigned char*)b)[at];
    if (difference != 0) return difference;
  }
  return 0;
}

void* memchr(const void* memory, int wanted, size_t size) {
  for (size_t at = 0; at < size; ++at) {
    if (((const char*)memory)[at] == (char)wanted) return (char*)memory + at;
  }
  return NULL;
}

size_t strnlen(const char* text, size_t limit) {
  size_t length = 0;
  while (length < limit && text[length] != 0) ++length;
  return length;
}

size_t strlen(const char* text) { return strnlen(text, (size_t)-1); }

int strncmp(const char* a, const char* b, size_t limit) {
  for (size_t at = 0; at < limit; ++at) {
    const unsigned char first = a[at], second = b[at];
    if (first != second || first == 0) return first - second;
  }
  return 0;
}

int strcmp(const char* a, const char* b) { return strncmp(a, b, (size_t)-1); }

char* strchr(const char* text, int wanted) {
  for (; *text != (char)wanted; ++text) {
    if (*text == 0) return NULL;
  }
  return (char*)text;
}

char* strcpy(char* to, const char* from) { return memcpy(to, from, strlen(from) + 1); }

char* strncpy(char* to, const char* from, size_t size) {
  const size_t length = strnlen(from, size);
  for (size_t at = 0; at < size; ++at) to[at] = at < length ? from[at] : 0;
  return to;
}

char* strcat(char* to, const char* from) {
  strcpy(to + strlen(to), from);
  return to;
}

char* strdup(const char* text) { return strcpy(malloc(strlen(text) + 1), text); }
