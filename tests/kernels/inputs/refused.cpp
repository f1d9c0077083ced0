// What is not modelled is an error only where it is reached.
// gpubmc: => verified
// gpubmc: -- 1 => error at +9 "throwing an exception"
// gpubmc: -- 1 2 => error at +9 "`undefined`, which has no definition"
// gpubmc: -- 1 2 3 => error at +9 "the thread-local variable `own`"
// gpubmc: -- 1 2 3 4 => error at +9 "a value of type `fp128`"
int undefined();
thread_local int own;
__float128 wide = 1;

int main(int argc, char**) {
  if (argc == 2) throw argc;
  if (argc == 3) return undefined();
  if (argc == 4) return own;
  if (argc == 5) wide *= 3;
}
