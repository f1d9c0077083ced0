// <stdio.h>'s files. Those that a program may read were copied into it when it was loaded; what it writes is dropped.
#pragma once

#include "utilities.h"

enum { END_OF_FILE = -1 };

// The text is followed by a zero.
typedef struct {
  const char* text;
  size_t size;
  size_t position;
  bool at_end;
} File;

typedef struct {
  const char* name;
  const char* text;
  size_t size;
} Contents;

extern const Contents __gpubmc_standard_input;  // with null text if there is none
extern const Contents __gpubmc_files[];         // ends with a null name

static File standard_input, dropped = {""};
File *stdin = &standard_input, *stdout = &dropped, *stderr = &dropped;

static const char* unread(File* file) {
  if (file->text == NULL) {
    if (__gpubmc_standard_input.text == NULL) __gpubmc_unsupported("reading standard input without --stdin FILE");
    *file = (File){__gpubmc_standard_input.text, __gpubmc_standard_input.size};
  }
  return file->text + file->position;
}

// Moves on after a read that looked at the character at `next`.
static void read_up_to(File* file, const char* next) {
  file->position = next - file->text;
  if (file->position >= file->size) file->at_end = true;
}

static File file_named(const char* name) {
  for (const Contents* file = __gpubmc_files; file->name; ++file) {
    if (strcmp(file->name, name) == 0) return (File){file->text, file->size};
  }
  __gpubmc_unsupported("reading a file that is not named after `--`");
}

File* fopen(const char* name, const char* mode) {
  if (strchr(mode, '+')) __gpubmc_unsupported("opening a file for both reading and writing");
  if (*mode != 'r') return __gpubmc_assumes("every file can be written"), &dropped;
  File* file = malloc(sizeof *file);
  *file = file_named(name);
  return file;
}

int fclose(File* file) { return 0; }
int feof(File* file) { return file->at_end; }
int ferror(File* file) { return 0; }
long ftell(File* file) { return (long)file->position; }

int fseek(File* file, long offset, int origin) {
  unread(file);
  const size_t position = offset + (origin == 0 ? 0 : origin == 1 ? file->position : file->size);
  if (position > file->size) __gpubmc_unsupported("seeking beyond the ends of a file");
  file->position = position;
  return file->at_end = false;
}

void rewind(File* file) { fseek(file, 0, 0); }

static int peek_at(File* file) {
  const char* next = unread(file);
  read_up_to(file, next);
  return file->position < file->size ? (unsigned char)*next : END_OF_FILE;
}

OUT_OF_LINE int fgetc(File* file) {
  const int c = peek_at(file);
  if (c != END_OF_FILE) ++file->position;
  return c;
}

int getc(File* file) { return fgetc(file); }
int getchar(void) { return fgetc(stdin); }

char* fgets(char* line, int size, File* file) {
  int length = 0;
  for (int c = 0; c != '\n' && length < size - 1 && (c = fgetc(file)) != END_OF_FILE;) line[length++] = (char)c;
  if (length == 0) return NULL;
  line[length] = 0;
  return line;
}

size_t fread(void* to, size_t size, size_t count, File* file) {
  const char* from = unread(file);
  size_t bytes = size * count;
  if (bytes > file->size - file->position) {
    bytes = file->size - file->position;
    file->at_end = true;
  }
  memcpy(to, from, bytes);
  file->position += bytes;
  return size == 0 ? 0 : bytes / size;
}

// Output is dropped, but it is read first: that can race or fault.
static void read_bytes(const char* from, size_t count) {
  for (size_t at = 0; at < count; ++at) {
    __attribute__((unused)) const char byte = from[at];
  }
}

size_t fwrite(const void* from, size_t size, size_t count, File* file) {
  read_bytes(from, size * count);
  return count;
}
