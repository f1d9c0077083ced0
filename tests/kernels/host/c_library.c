// Every assertion here also holds when the program is compiled and run natively, with glibc.
// gpubmc: --stdin tests/kernels/host/numbers.txt -- -vn 12 -s4 tests/kernels/host/numbers.txt => verified
// gpubmc: -DEND --stdin tests/kernels/host/numbers.txt -- -vn 12 -s4 tests/kernels/host/numbers.txt => assertion at 67
// gpubmc: -- -vn 12 -s4 tests/kernels/host/numbers.txt => error at 35 "without --stdin"
// gpubmc: --stdin tests/kernels/host/numbers.txt -- -vn 12 -s4 absent.txt => error at 41 "a file that is not named after `--`"
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int prints(const char* expected, const char* format, ...) {
  char text[64];
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  return strcmp(text, expected) == 0 && length == (int)strlen(expected);
}

static int ascending(const void* a, const void* b) { return *(const int*)a - *(const int*)b; }

int main(int argc, char** argv) {
  int sum = 0;
  for (int option; (option = getopt(argc, argv, "vn:s:")) != -1;) sum += option == 'v' ? 100 : atoi(optarg);
  assert(sum == 116 && optind == 4);

  int count;
  long big;
  float real;
  char word[8], line[16], *end;
  assert(scanf("%d %ld%f %7s", &count, &big, &real, word) == 4);
  assert(count == 3 && big == -5000000000 && real == 0.25f && !strcmp(word, "apple"));
  assert(scanf("%d", &count) == 0 && scanf(" %[a-s]%*s", word) == 1 && !strcmp(word, "las"));
  assert(scanf("%*s%d", &count) == EOF && feof(stdin));
  assert(sscanf("ff,17", "%x,%o", &count, &sum) == 2 && count == 255 && sum == 15);

  FILE* file = fopen(argv[optind], "r");
  assert(fgetc(file) == '3' && !strcmp(fgets(line, sizeof line, file), " -5000000000\n"));
  fseek(file, -5, SEEK_END);
  assert(fread(line, 1, 9, file) == 5 && line[0] == 'l' && feof(file));

  assert(strtol(" -0x1fz", &end, 0) == -31 && *end == 'z' && atof("-1.5e3") == -1500 && atof("0.1") == 0.1);
  assert(strtoul("99999999999999999999", NULL, 10) == ~0UL && errno == ERANGE);
  assert(prints("-0042|a  |  ff|+7|%", "%05d|%-3s|%4x|%+ld|%%", -42, "a", 255, 7L));
  assert(prints("3.14 1.500000e+03 0.001 1e+06 2", "%.2f %e %g %g %.0f", 3.14159, 1500.0, 0.001, 1e6, 2.5));
  assert(snprintf(word, 3, "%d", 12345) == 5 && !strcmp(word, "12"));
  assert(!strcmp(strtok(strcpy(line, ",a,,bc"), ","), "a") && !strcmp(strtok(NULL, ","), "bc") && !strtok(NULL, ","));
  assert(isdigit('7') && !isalpha('[') && toupper('q') == 'Q');

  assert(rand() == 1804289383 && rand() == 846930886);
  srand(42);
  assert(rand() == 71876166);
  srand48(1);
  assert(lrand48() == 89400484);

  int* cells = calloc(2, sizeof(int));
  cells[1] = 9;
  cells = realloc(cells, 4 * sizeof(int));
  cells[2] = 4, cells[3] = -1;
  qsort(cells, 4, sizeof(int), ascending);
  assert(cells[0] == -1 && cells[1] == 0 && cells[2] == 4 && cells[3] == 9);
#ifdef END
  assert(0);
#endif
}
