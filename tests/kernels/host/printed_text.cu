// Output is dropped, but the text behind a pointer is read first. `text` has no terminator.
// gpubmc: '-DDO=printf("%5.1f%% %p %.*s %.2s",1.0,text,2,text,text);show<<<1,1>>>("%c %p",text)' => verified
// gpubmc: '-DDO=printf("%5.1f %*d %s",1.0,2,3,text)' => invalid-access "out-of-bounds read"
// gpubmc: -DDO=puts(text) => invalid-access "out-of-bounds read"
// gpubmc: '-DDO=show<<<1,1>>>("%c %s",text)' => invalid-access "out-of-bounds read"
#include <stdio.h>

struct Format {
  char text[8];
  Format(const char (&from)[6]) { __builtin_memcpy(text, from, sizeof from); }
};

__global__ void show(Format format, const char* text) { printf(format.text, 'c', text); }

int main() {
  char* text;
  cudaMallocManaged(&text, 2);
  text[0] = text[1] = 'a';
  DO;
}
