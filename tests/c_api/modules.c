// Uses the calls that take an LLVMModuleRef, and misuses each call: modules KERNEL.bc

#include <assert.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <string.h>
#include <xelower.h>

static void expect_error(xelower_result *result, const char *text) {
  size_t length = 1;
  xelower_output(result, &length);
  assert(!xelower_succeeded(result) && !xelower_report(result) && length == 0);
  assert(strstr(xelower_diagnostics(result), text));
  xelower_free(result);
}

static bool mentions(LLVMModuleRef module, const char *word) {
  char *text = LLVMPrintModuleToString(module);
  bool found = strstr(text, word);
  LLVMDisposeMessage(text);
  return found;
}

int main(int count, char **arguments) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMMemoryBufferRef buffer;
  LLVMModuleRef module;
  char *problem;
  assert(count == 2 && !LLVMCreateMemoryBufferWithContentsOfFile(arguments[1], &buffer, &problem));
  xelower_input input = {NULL, (const uint8_t *)LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
  xelower_result *of_bytes = xelower_compile(&input, 1, "device=pvc", XELOWER_SPIRV);
  expect_error(xelower_compile(&input, 1, "devise=pvc", XELOWER_SPIRV), "devise");
  expect_error(xelower_compile(&input, 1, "\xff", XELOWER_SPIRV), "UTF-8");
  expect_error(xelower_compile(&input, 1, NULL, 99), "no format");
  assert(!LLVMParseIRInContext(context, buffer, &module, &problem));

  xelower_result *of_module = xelower_compile_module(module, "device=pvc");
  size_t length, other_length;
  const uint8_t *spirv = xelower_output(of_bytes, &length), *other = xelower_output(of_module, &other_length);
  assert(length > 20 && length == other_length && !memcmp(spirv, other, length) && !mentions(module, "GenISA"));

  xelower_result *lowered = xelower_lower(module, "device=pvc");
  assert(xelower_succeeded(lowered) && !strcmp(xelower_diagnostics(lowered), "[]") && mentions(module, "GenISA"));
  assert(!strcmp(xelower_report(lowered), xelower_report(of_bytes)));

  expect_error(xelower_lower(NULL, NULL), "NULL");
  expect_error(xelower_compile(NULL, 0, NULL, XELOWER_TEXT), "no input");
  expect_error(xelower_compile(NULL, 1, NULL, XELOWER_TEXT), "NULL");
  expect_error(xelower_compile(&(xelower_input){"a \"b\"", (const uint8_t *)"x", 1}, 1, NULL, XELOWER_TEXT), "a \\\"b\\\"");
  assert(xelower_llvm_version() == 22 && strchr(xelower_version(), '.'));

  xelower_free(of_bytes), xelower_free(of_module), xelower_free(lowered), xelower_free(NULL);
  LLVMDisposeModule(module);
  LLVMContextDispose(context);
}
