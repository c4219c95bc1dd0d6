// Runs the rows of a batch on the host: operands from standard input, results to standard output.
#include <math.h>
#include <stdio.h>
#include <string.h>

void row(const char *input, char *output, long row);

static _Alignas(128) char input[INPUT], output[OUTPUT];

int main(void) {
  if (fread(input, 1, INPUT, stdin) != INPUT)
    return 1;
  memset(output, UNTOUCHED, OUTPUT);
  for (long index = 0; index < ROWS; ++index)
    row(input, output, index);
  return fwrite(output, 1, OUTPUT, stdout) != OUTPUT;
}

// Debian 12's libgcc has no conversions to bfloat. These round to a multiple of the result's last place.
__bf16 __truncdfbf2(double value) {
  int last_place = isnormal(value) && ilogb(value) > -126 ? ilogb(value) - 7 : -133;
  union { float whole; __bf16 halves[2]; } rounded = {ldexp(rint(ldexp(value, -last_place)), last_place)};
  return rounded.halves[1];
}

__bf16 __truncsfbf2(float value) { return __truncdfbf2(value); }
