// Compiles one module through the C API: compile INPUT OUTPUT.spv [OPTIONS]
//
//     cc compile.c $(pkg-config --cflags --libs xelower) -o compile

#include <stdio.h>
#include <xelower.h>

int main(int count, char **arguments) {
  FILE *file = count > 2 ? fopen(arguments[1], "rb") : NULL;
  if (!file)
    return fprintf(stderr, "usage: compile INPUT OUTPUT.spv [OPTIONS]\n"), 2;
  fseek(file, 0, SEEK_END);
  size_t length = ftell(file);
  uint8_t *bytes = malloc(length);
  rewind(file);
  xelower_input input = {arguments[1], bytes, fread(bytes, 1, length, file)};
  fclose(file);

  xelower_result *result = xelower_compile(&input, 1, arguments[3], XELOWER_SPIRV);
  free(bytes);
  fprintf(stderr, "%s\n", xelower_diagnostics(result));
  bool is_written = xelower_succeeded(result) && (file = fopen(arguments[2], "wb"));
  if (is_written) {
    const uint8_t *spirv = xelower_output(result, &length);
    is_written = (fwrite(spirv, 1, length, file) == length) & (fclose(file) == 0);
    puts(xelower_report(result));
  }
  xelower_free(result);
  return !is_written;
}
