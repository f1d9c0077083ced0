// The objects of <iostream>, <fstream> and <sstream>, by libstdc++'s stable binary interface. The program's inline code
// sees only the way to a stream's virtual base and that base's first fields; the rest of each object is ours to use.
#pragma once

#include "files.h"

// As std::string allocates and frees.
void* new_text(size_t) MANGLED("_Znwm");
void delete_text(void*) MANGLED("_ZdlPv");

typedef struct {
  char* text;
  size_t size;
  union {
    char local[16];
    size_t capacity;
  };
} String;

enum {
  BOOLALPHA = 1,
  DECIMAL = 2,
  FIXED = 4,
  HEXADECIMAL = 8,
  LEFT = 32,
  OCTAL = 64,
  SCIENTIFIC = 256,
  SKIP_SPACES = 4096
};
enum { AT_END = 2, FAILED = 4 };

// std::basic_ios<char>
typedef struct {
  void* virtual_functions;
  long precision, width;
  int flags, exceptions, state;
  char fill;
  bool keeps_output;
  bool is_open;
  File* file;  // what is read
  File own;
  size_t capacity, written;  // of a string stream's text
} Ios;

// The first base of a stream is at its start, and a std::iostream's std::ostream 16 bytes on.
typedef struct {
  const long* first_base;
  long unused;
  const long* second_base;
  Ios ios;
} Stream;

// The offset of the virtual base is three entries before a table's address.
static const long kFirstTable[] = {offsetof(Stream, ios), 0, 0};
static const long kSecondTable[] = {offsetof(Stream, ios) - offsetof(Stream, second_base), 0, 0};

#define NEW_STREAM(...)                                                                                                \
  {                                                                                                                    \
    kFirstTable + 3, 0, kSecondTable + 3, { .precision = 6, .flags = DECIMAL | SKIP_SPACES, .fill = ' ', __VA_ARGS__ } \
  }

Stream standard_in MANGLED("_ZSt3cin") = NEW_STREAM(.file = &standard_input);
Stream standard_out MANGLED("_ZSt4cout") = NEW_STREAM();
Stream standard_error MANGLED("_ZSt4cerr") = NEW_STREAM();
Stream standard_log MANGLED("_ZSt4clog") = NEW_STREAM();

static Ios* ios_of(void* base) { return (Ios*)((char*)base + (*(const long**)base)[-3]); }

static Ios* construct(Stream* stream) {
  *stream = (Stream)NEW_STREAM(.file = &stream->ios.own, .own = {""});
  return &stream->ios;
}

static OUT_OF_LINE void assign(String* string, const char* text, size_t size) {
  const bool is_local = string->text == string->local;
  if (size > (is_local ? sizeof string->local - 1 : string->capacity)) {
    if (!is_local) delete_text(string->text);
    string->text = new_text(size + 1);
    string->capacity = size;
  }
  ((char*)memcpy(string->text, text, size))[size] = 0;
  string->size = size;
}

#define TRAITS "IcSt11char_traitsIcEE"
#define IOS "St9basic_ios" TRAITS

DEFINE("_ZNK" IOS "cvbEv", bool, Ios* ios) { return (ios->state & ~AT_END) == 0; }
DEFINE("_ZNK" IOS "ntEv", bool, Ios* ios) { return (ios->state & ~AT_END) != 0; }
DEFINE("_ZNK" IOS "4failEv", bool, Ios* ios) { return (ios->state & ~AT_END) != 0; }
DEFINE("_ZNK" IOS "4goodEv", bool, Ios* ios) { return ios->state == 0; }
DEFINE("_ZNK" IOS "3eofEv", bool, Ios* ios) { return (ios->state & AT_END) != 0; }
DEFINE("_ZNK" IOS "3badEv", bool, Ios* ios) { return false; }
DEFINE("_ZN" IOS "5clearESt12_Ios_Iostate", void, Ios* ios, int state) { ios->state = state; }
DEFINE("_ZN" IOS "3tieEPSo", void*, Ios* ios, void* other) { return NULL; }
DEFINE("_ZNSt8ios_base15sync_with_stdioEb", bool, bool synchronises) { return true; }
DEFINE("_ZN" IOS "4fillEc", char, Ios* ios, char fill) {
  const char old = ios->fill;
  ios->fill = fill;
  return old;
}

static void open_stream(Ios* ios, const char* name, bool reads) {
  if (reads) ios->own = file_named(name);
  ios->is_open = true;
  ios->state = 0;
}

#define STRING_AND_MODE "RKNSt7__cxx1112basic_stringIcS1_SaIcEEESt13_Ios_Openmode"
#define FILE_STREAM(Class, reads)                                                                 \
  DEFINE("_ZN" Class "C1Ev", void, Stream* s) { construct(s); }                                   \
  DEFINE("_ZN" Class "C1EPKcSt13_Ios_Openmode", void, Stream* s, const char* name, int mode) {    \
    open_stream(construct(s), name, reads);                                                       \
  }                                                                                               \
  DEFINE("_ZN" Class "C1E" STRING_AND_MODE, void, Stream* s, String* name, int mode) {            \
    open_stream(construct(s), name->text, reads);                                                 \
  }                                                                                               \
  DEFINE("_ZN" Class "4openEPKcSt13_Ios_Openmode", void, Stream* s, const char* name, int mode) { \
    open_stream(&s->ios, name, reads);                                                            \
  }                                                                                               \
  DEFINE("_ZN" Class "4openE" STRING_AND_MODE, void, Stream* s, String* name, int mode) {         \
    open_stream(&s->ios, name->text, reads);                                                      \
  }                                                                                               \
  DEFINE("_ZN" Class "7is_openEv", bool, Stream* s) { return s->ios.is_open; }                    \
  DEFINE("_ZNK" Class "7is_openEv", bool, Stream* s) { return s->ios.is_open; }                   \
  DEFINE("_ZN" Class "5closeEv", void, Stream* s) { s->ios.is_open = false; }                     \
  DEFINE("_ZN" Class "D1Ev", void, Stream* s) {}

enum { READ_MODE = 8, AT_END_MODES = 3 };

FILE_STREAM("St14basic_ifstream" TRAITS, true)
FILE_STREAM("St14basic_ofstream" TRAITS, false)
FILE_STREAM("St13basic_fstream" TRAITS, (mode & READ_MODE) != 0)

static OUT_OF_LINE void set_text(Ios* ios, const String* text, int mode) {
  const size_t size = text ? text->size : 0;
  char* copy = malloc(size + 1);
  if (text) memcpy(copy, text->text, size);
  copy[size] = 0;
  ios->own = (File){copy, size};
  ios->capacity = size;
  ios->written = (mode & AT_END_MODES) != 0 ? size : 0;
  ios->keeps_output = true;
}

static void get_text(String* result, Stream* s) {
  result->text = result->local;
  assign(result, s->ios.own.text, s->ios.own.size);
}

// From C++20 on, str() has a form for each kind of reference.
#define STRING_STREAM(Name) STRING_STREAM_CLASS("St7__cxx11" Name "IcSt11char_traitsIcESaIcEE")
#define STRING_STREAM_CLASS(Class)                                                                                   \
  DEFINE("_ZN" Class "C1Ev", void, Stream* s) { set_text(construct(s), NULL, 0); }                                   \
  DEFINE("_ZN" Class "C1ERKNS_12basic_stringIcS2_S3_EESt13_Ios_Openmode", void, Stream* s, String* text, int mode) { \
    set_text(construct(s), text, mode);                                                                              \
  }                                                                                                                  \
  DEFINE("_ZN" Class "C1EONS_12basic_stringIcS2_S3_EESt13_Ios_Openmode", void, Stream* s, String* text, int mode) {  \
    set_text(construct(s), text, mode);                                                                              \
  }                                                                                                                  \
  DEFINE("_ZN" Class "3strERKNS_12basic_stringIcS2_S3_EE", void, Stream* s, String* text) {                          \
    set_text(&s->ios, text, 0);                                                                                      \
  }                                                                                                                  \
  DEFINE("_ZN" Class "3strEONS_12basic_stringIcS2_S3_EE", void, Stream* s, String* text) {                           \
    set_text(&s->ios, text, 0);                                                                                      \
  }                                                                                                                  \
  DEFINE("_ZNK" Class "3strEv", void, String* result, Stream* s) { get_text(result, s); }                            \
  DEFINE("_ZNKR" Class "3strEv", void, String* result, Stream* s) { get_text(result, s); }                           \
  DEFINE("_ZN" Class "D1Ev", void, Stream* s) {}

STRING_STREAM("19basic_istringstream")
STRING_STREAM("19basic_ostringstream")
STRING_STREAM("18basic_stringstream")
