// <string.h>, <ctype.h>, <assert.h> and the memory functions of <stdlib.h>.
#pragma once

#include "base.h"

// Old C may call it without including its header.
void assert(int holds) {
  if (!holds) __gpubmc_fail("an assertion fails");
}

int isdigit(int c) { return (unsigned)c - '0' < 10; }
int islower(int c) { return (unsigned)c - 'a' < 26; }
int isupper(int c) { return (unsigned)c - 'A' < 26; }
int isalpha(int c) { return islower(c | 32); }
int isalnum(int c) { return isalpha(c) | isdigit(c); }
int isxdigit(int c) { return isdigit(c) | ((unsigned)(c | 32) - 'a' < 6); }
int isspace(int c) { return (c == ' ') | ((unsigned)c - '\t' < 5); }
int isprint(int c) { return (unsigned)c - ' ' < 95; }
int tolower(int c) { return c + 32 * isupper(c); }
int toupper(int c) { return c - 32 * islower(c); }

// Every malloc fills this in, if the program has realloc.
size_t __gpubmc_sizes[__GPUBMC_MAX_OBJECTS];

void* realloc(void* old, size_t size) {
  char* memory = malloc(size);
  if (old == NULL) return memory;
  const size_t old_size = __gpubmc_sizes[object_of(old)];
  memcpy(memory, old, old_size < size ? old_size : size);
  free(old);
  return memory;
}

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

char* strncat(char* to, const char* from, size_t limit) {
  const size_t length = strnlen(from, limit);
  ((char*)memcpy(to + strlen(to), from, length))[length] = 0;
  return to;
}

int strncasecmp(const char* a, const char* b, size_t limit) {
  for (size_t at = 0; at < limit; ++at) {
    const int first = tolower((unsigned char)a[at]), second = tolower((unsigned char)b[at]);
    if (first != second || first == 0) return first - second;
  }
  return 0;
}

int strcasecmp(const char* a, const char* b) { return strncasecmp(a, b, (size_t)-1); }

char* strrchr(const char* text, int wanted) {
  for (size_t at = strlen(text) + 1; at-- > 0;) {
    if (text[at] == (char)wanted) return (char*)text + at;
  }
  return NULL;
}

char* strstr(const char* text, const char* part) {
  for (const size_t length = strlen(part); strncmp(text, part, length) != 0; ++text) {
    if (*text == 0) return NULL;
  }
  return (char*)text;
}

size_t strspn(const char* text, const char* set) {
  size_t length = 0;
  while (text[length] != 0 && strchr(set, text[length])) ++length;
  return length;
}

size_t strcspn(const char* text, const char* set) {
  size_t length = 0;
  while (!strchr(set, text[length])) ++length;
  return length;
}

char* strtok(char* text, const char* separators) {
  static char* rest;
  if (text == NULL) text = rest;
  text += strspn(text, separators);
  rest = text + strcspn(text, separators);
  if (rest == text) return NULL;
  if (*rest != 0) *rest++ = 0;
  return text;
}

// Shell's sort, which needs neither recursion nor a buffer.
OUT_OF_LINE void qsort(void* elements, size_t count, size_t size, int (*compare)(const void*, const void*)) {
  for (size_t gap = count / 2; gap > 0; gap = gap == 2 ? 1 : gap * 5 / 11) {
    for (size_t next = gap; next < count; ++next) {
      for (size_t at = next; at >= gap; at -= gap) {
        char *right = (char*)elements + at * size, *left = right - gap * size;
        if (compare(left, right) <= 0) break;
        for (size_t byte = 0; byte < size; ++byte) {
          const char held = left[byte];
          left[byte] = right[byte];
          right[byte] = held;
        }
      }
    }
  }
}
