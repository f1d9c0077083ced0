// What is not modelled is an error only where it is reached.
// gpubmc: => verified
// gpubmc: -- 1 => error
// gpubmc: -- 1 2 => error
// gpubmc: -- 1 2 3 => error
// gpubmc: -- 1 2 3 4 => error
int undefined();
thread_local int own;
__float128 wide = 1;

int main(int argc, char**) {
  if (argc == 2) throw argc;
  if (argc == 3) return undefined();
  if (argc == 4) return own;
  if (argc == 5) wide *= 3;
}
