"""Prints core/python/layouts.h, from the headers of the interpreters that are named.

Usage: python3 tests/core/python/layouts.py PYTHON... >core/python/layouts.h
"""

import os
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path


def at(struct: str, member: str) -> str:
    return f"offsetof({struct}, {member})"


def fields(minor: int, is_free_threaded: bool) -> dict[str, str]:
    """A C expression for each field of struct ptop_python_layout that the version has."""
    thread, code = "PyThreadState", "PyCodeObject"
    frame = "_PyInterpreterFrame" if minor >= 11 else "PyFrameObject"
    found = {
        "first_interpreter": at("_PyRuntimeState", "interpreters.head"),
        "finalizing": at("_PyRuntimeState", "_finalizing"),
        "next_interpreter": at("PyInterpreterState", "next"),
        "first_thread": at("PyInterpreterState", "threads.head" if minor >= 11 else "tstate_head"),
        "next_thread": at(thread, "next"),
        "pthread": at(thread, "thread_id"),
        "top": at(thread, "current_frame" if minor >= 13 else "cframe" if minor >= 11 else "frame"),
        "caller": at(frame, "previous" if minor >= 11 else "f_back"),
        "code": at(frame, "f_executable" if minor >= 13 else "f_code"),
        "instruction": at(
            frame, "instr_ptr" if minor >= 13 else "prev_instr" if minor >= 11 else "f_lasti"
        ),
        "locals": at(frame, "localsplus" if minor >= 11 else "f_localsplus"),
        "name": at(code, "co_qualname" if minor >= 11 else "co_name"),
        "file": at(code, "co_filename"),
        "first_line": at(code, "co_firstlineno"),
        "lines": at(code, "co_linetable" if minor >= 10 else "co_lnotab"),
        "type": at("PyObject", "ob_type"),
        "length": at("PyVarObject", "ob_size"),
        "bytes": at("PyBytesObject", "ob_sval"),
        "text_state": at("PyASCIIObject", "state"),
        "text_kind_bit": "kind_bit()",
        "ascii_text": "sizeof(PyASCIIObject)",
        "compact_text": "sizeof(PyCompactUnicodeObject)",
        "dict_keys": at("PyDictObject", "ma_keys"),
        "dict_values": at("PyDictObject", "ma_values"),
        "key_count": at("struct _dictkeysobject", "dk_nentries"),
        "key_indices": at("struct _dictkeysobject", "dk_indices"),
        "key_index_size": at(
            "struct _dictkeysobject", "dk_log2_index_bytes" if minor >= 11 else "dk_size"
        ),
    }
    if minor >= 11:
        found["entry"] = at(frame, "owner" if minor >= 12 else "is_entry")
        found["bytecode"] = at(code, "co_code_adaptive")
        found["shared_keys"] = at("PyHeapTypeObject", "ht_cached_keys")
        found["values"] = at("PyDictValues", "values")
        found["dict"] = "MANAGED_DICT_OFFSET" if minor >= 13 else "-3 * 8"
    else:
        found["dict"] = at("PyTypeObject", "tp_dictoffset")
    if minor in (11, 12):
        found["cframe_top"] = at("_PyCFrame", "current_frame")
        found["cframe_caller"] = at("_PyCFrame", "previous")
    if minor >= 14 and is_free_threaded:
        found["bytecode_copies"] = at(code, "co_tlbc")
        found["copy_index"] = at(frame, "tlbc_index")
    return found


# The fields that an interpreter publishes in _Py_DebugOffsets, and that may differ by build.
PUBLISHED = {
    "first_interpreter": "runtime_state.interpreters_head",
    "finalizing": "runtime_state.finalizing",
    "next_interpreter": "interpreter_state.next",
    "first_thread": "interpreter_state.threads_head",
    "next_thread": "thread_state.next",
    "pthread": "thread_state.thread_id",
    "top": "thread_state.current_frame",
    "caller": "interpreter_frame.previous",
    "code": "interpreter_frame.executable",
    "instruction": "interpreter_frame.instr_ptr",
    "locals": "interpreter_frame.localsplus",
    "entry": "interpreter_frame.owner",
    "name": "code_object.qualname",
    "file": "code_object.filename",
    "first_line": "code_object.firstlineno",
    "lines": "code_object.linetable",
    "bytecode": "code_object.co_code_adaptive",
}

PROGRAM = """
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#include <pycore_interp.h>
#include <pycore_runtime.h>
#include <stddef.h>
#if PY_MINOR_VERSION >= 14
#include <pycore_interpframe_structs.h>
#elif PY_MINOR_VERSION >= 11
#include <pycore_frame.h>
#endif
#if PY_MINOR_VERSION >= 11
#include <pycore_dict.h>
#include <pycore_object.h>
#else /* no installed header has this */
struct _dictkeysobject { long count, dk_size, lookup, usable, dk_nentries; char dk_indices[]; };
#endif
static int kind_bit(void) {
    PyASCIIObject text = {.state.kind = 1};
    return __builtin_ctz(*(unsigned *)&text.state);
}
int main(void) { %s }
"""

HEADING = """/* core/python/layouts.h: the rows of the table in layout.c, for 64-bit processors.
 * tests/core/python/layouts.py prints this file. */"""


def describe(python: str) -> tuple[int, bool, str]:
    """The minor version, whether it is free-threaded, and the row."""
    question = "print(sys.version_info[1], 't' in sys.abiflags, sysconfig.get_path('include'))"
    answer = subprocess.check_output([python, "-c", f"import sys, sysconfig; {question}"])
    version, flag, include = answer.decode().strip().split(maxsplit=2)
    minor, is_free_threaded = int(version), flag == "True"
    known = fields(minor, is_free_threaded)
    published = {n: at("_Py_DebugOffsets", m) for n, m in PUBLISHED.items() if minor >= 13}
    known = {name: value for name, value in known.items() if name not in published}

    def printed(values: dict[str, str]) -> str:
        lines = [f'printf(".{name}=%d, ", (int)({value}));' for name, value in values.items()]
        return 'printf(", {");' + "".join(lines) + 'printf("0}");'

    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "print"
        compiler = [*os.environ.get("CC", "cc").split(), "-w", "-x", "c", "-", "-o", program]
        source = PROGRAM % (printed(known) + printed(published))
        flags = [f"-I{include}", f"-I{include}/internal"]
        subprocess.run([*compiler, *flags], input=source, text=True, check=True)
        tables = subprocess.check_output([program], text=True).replace(", 0}", "}")
    return minor, is_free_threaded, f"{{{minor}, {str(is_free_threaded).lower()}{tables}}},"


if __name__ == "__main__":
    print(HEADING, "/* clang-format off */", sep="\n")
    for *_, row in sorted(map(describe, sys.argv[1:])):
        print(*textwrap.wrap(row, 100, subsequent_indent="    "), sep="\n")
