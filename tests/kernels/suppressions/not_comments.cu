// Only a real comment accepts a finding.
// gpubmc: --block 2 --kernel after_quote => data-race
// gpubmc: --block 2 --kernel raw_string => data-race
// gpubmc: --block 2 --kernel spliced_string => data-race
// gpubmc: --block 2 --kernel old_code => data-race
// gpubmc: --block 2 --kernel real => verified
__global__ void after_quote(int* out) { *out = '"' + sizeof "// gpubmc-ignore: data-race text"; }

// clang-format off
__global__ void raw_string(int* out) {
  const char* text = R"(
  // gpubmc-ignore: data-race text
  )"; *out = 1;
}

__global__ void spliced_string(int* out) {
  const char* text = "\
  // gpubmc-ignore: data-race text";
  *out = 1;
}
// clang-format on

__global__ void old_code(int* out) {
  /*
  out[1] = 1;  // gpubmc-ignore: data-race of this line alone
  */
  *out = 1;
}

__global__ void real(int* out) {
  out[0] = '"';  // gpubmc-ignore: data-race after a quote
  /* gpubmc-ignore: data-race every thread
     writes the same value */
  // A further remark.
  out[1] = 1;
}
