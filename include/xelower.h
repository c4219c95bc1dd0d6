/* xelower's C API: LLVM IR in, a kernel for an Intel GPU out. Generated from src/capi.rs.
 *
 * Any number of threads may call it at once. No call exits the process or unwinds, but LLVM's reader can crash on
 * damaged bitcode. */

#ifndef XELOWER_H
#define XELOWER_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* As in llvm-c/Types.h. */
typedef struct LLVMOpaqueModule *LLVMModuleRef;

/**
 * LLVM bitcode.
 */
#define XELOWER_BITCODE 0

/**
 * LLVM IR as text.
 */
#define XELOWER_TEXT 1

/**
 * SPIR-V, for `clCreateProgramWithIL` or `zeModuleCreate`.
 */
#define XELOWER_SPIRV 2

/**
 * A binary for the device, made by `ocloc`.
 */
#define XELOWER_GPU_BINARY 3

/**
 * What a call gave. Pointers into it are valid until `xelower_free`.
 */
typedef struct xelower_result xelower_result;

/**
 * One module, as LLVM bitcode or text.
 */
typedef struct xelower_input {
  /**
   * What messages call it. May be NULL.
   */
  const char *name;
  /**
   * Text need not end in a zero byte, and `length` must not count one.
   */
  const uint8_t *bytes;
  size_t length;
} xelower_input;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Reads and links `count` inputs, lowers them, and writes them in `format`.
 *
 * `options` are the plugin's pass parameters, such as "device=bmg;kernel=k_*", or NULL. The result is never NULL.
 *
 * # Safety
 * `inputs` has `count` elements, and each pointer is NULL or points to what its type and length say.
 */
struct xelower_result *xelower_compile(const struct xelower_input *inputs,
                                       size_t count,
                                       const char *options,
                                       int format);

/**
 * Lowers a module in place. That frees and replaces its functions and variables, so look them up again by name.
 * After an error the module is of no further use. The result has no output.
 *
 * # Safety
 * `module` is from the same shared libLLVM that xelower uses, and no other thread uses its context meanwhile.
 */
struct xelower_result *xelower_lower(LLVMModuleRef module,
                                     const char *options);

/**
 * Lowers a copy of a module, and writes that as SPIR-V. The module stays as it is.
 *
 * # Safety
 * As for `xelower_lower`.
 */
struct xelower_result *xelower_compile_module(LLVMModuleRef module, const char *options);

/**
 * Whether there was no error. There may have been warnings.
 */
bool xelower_succeeded(const struct xelower_result *result);

/**
 * The output. Its length is 0 after an error.
 */
const uint8_t *xelower_output(const struct xelower_result *result, size_t *length);

/**
 * The report as JSON, as `--report` writes it. NULL after an error.
 */
const char *xelower_report(const struct xelower_result *result);

/**
 * The errors and warnings as a JSON array. Each has `severity`, `message`, `place`, `call_chain` and `help`, and as
 * `rendered` the text that the command would print.
 */
const char *xelower_diagnostics(const struct xelower_result *result);

/**
 * Frees a result. NULL is allowed.
 */
void xelower_free(struct xelower_result *result);

/**
 * xelower's version, such as "0.1.0".
 */
const char *xelower_version(void);

/**
 * The major version of the LLVM that xelower uses.
 */
unsigned int xelower_llvm_version(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* XELOWER_H */
