"""Compiles one module through the C API: compile.py INPUT OUTPUT.spv [OPTIONS]"""

import ctypes
import json
import os
import sys
from pathlib import Path

SPIRV = 2


class Input(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("bytes", ctypes.c_char_p),
        ("length", ctypes.c_size_t),
    ]


def load() -> ctypes.CDLL:
    xelower = ctypes.CDLL("libxelower.so")
    result, text, size = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t
    xelower.xelower_compile.argtypes = [ctypes.POINTER(Input), size, text, ctypes.c_int]
    xelower.xelower_compile.restype = result
    xelower.xelower_output.argtypes = [result, ctypes.POINTER(size)]
    xelower.xelower_output.restype = ctypes.c_void_p
    xelower.xelower_free.argtypes = [result]
    for getter in (xelower.xelower_report, xelower.xelower_diagnostics):
        getter.argtypes, getter.restype = [result], text
    return xelower


def main(source: str, output: str, options: str = "") -> int:
    xelower, module = load(), Path(source).read_bytes()
    given = Input(os.fsencode(source), module, len(module))
    result = xelower.xelower_compile(given, 1, options.encode(), SPIRV)
    try:
        for diagnostic in json.loads(xelower.xelower_diagnostics(result)):
            print(diagnostic["rendered"], file=sys.stderr)
        report = xelower.xelower_report(result)
        if report is None:
            return 1
        length = ctypes.c_size_t()
        start = xelower.xelower_output(result, length)
        Path(output).write_bytes(ctypes.string_at(start, length.value))
        print(*(kernel["name"] for kernel in json.loads(report)["kernels"]))
        return 0
    finally:
        xelower.xelower_free(result)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
