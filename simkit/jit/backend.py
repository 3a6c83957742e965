"""All that simkit asks of numba's internals: its code generator, its cache and its way of calling.

pyproject.toml allows only the versions of numba that CI runs this on. Nothing here changes a
setting of numba or LLVM for other code in the process.
"""

import contextlib
import functools
import os
import pickle
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
import numpy as np
from numba.core import caching, cgutils, codegen, compiler, config, imputils, serialize
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.runtime import _nrt_python
from numba.np.arrayobj import populate_array

from simkit.jit import cache
from simkit.jit.fingerprints import CodeFingerprint

F = TypeVar("F")

ENTRY_NAME = "simkit_entry"
LINKS_NAME = "simkit_links"
"""An array with the address of each function that is called as numba compiled it."""

_loaded: list[Any] = []  # never unmapped: an abandoned thread may still run it as Python exits


class _Library(codegen.JITCodeLibrary):
    def _optimize_functions(self, ll_module: Any) -> None:
        """The front end writes hundreds of tiny functions, which are best inlined first."""

    def _optimize_final_module(self) -> None:
        """Without the pass that prepares numba's own code, which slows ours by up to a quarter."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _Codegen(codegen.JITCPUCodegen):
    """Each library gets its own, so that no symbol can clash with an older version of itself."""

    _library_class = _Library

    def _get_host_cpu_name(self) -> str:
        return "generic" if _is_portable() else str(super()._get_host_cpu_name())

    def _get_host_cpu_features(self) -> str:
        return "" if _is_portable() else str(super()._get_host_cpu_features())


def _is_portable() -> bool:
    return os.environ.get("SIMKIT_PORTABLE") == "1"


@functools.cache
def cpu() -> tuple[str, str, str]:
    """The triple, the name and the features that code is made for."""
    return cast(tuple[str, str, str], _Codegen("simkit").magic_tuple())


@functools.cache
def toolchain() -> str:
    """A digest of all that turns Python into machine code."""
    sources = tuple(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    targets = cpu(), cpu_target.target_context.codegen().magic_tuple(), int(config.OPT)
    return CodeFingerprint(sources, sys.version, np.__version__, numba.__version__, targets).digest


@global_compiler_lock
def link(code: str, callees: Iterable["Compiled"]) -> bytes:
    """Machine code for an LLVM module. The callees are linked in first, to be inlined."""
    library = _Codegen("simkit").create_library("simkit")
    module = llvm.parse_assembly(code)
    module.triple, module.data_layout = cpu()[0], str(library.codegen.target_data)
    for callee in callees:
        module.link_in(callee.result.library._get_module_for_linking(), preserve=True)
    for item in (*module.functions, *module.global_variables):
        if not item.is_declaration and item.name not in (ENTRY_NAME, LINKS_NAME):
            item.linkage = "internal"
    module.verify()
    _provide_symbols()
    library.enable_object_caching()
    library.add_llvm_module(module)
    library.finalize()
    return pickle.dumps(library.serialize_using_object_code())


@global_compiler_lock
def load(machine_code: bytes) -> tuple[int, int]:
    """Map what `link` gave into this process. Returns the addresses of its entry and its links."""
    _provide_symbols()
    _loaded.append(library := _Codegen("simkit").unserialize_library(pickle.loads(machine_code)))
    links = library.codegen._engine.get_global_value_address(LINKS_NAME)
    return library.get_pointer_to_function(ENTRY_NAME), links


@functools.cache
def _provide_symbols() -> None:
    """Those that numba itself provides, but without compiling its runtime, for a quick start."""
    assert cpu_target.target_context  # making it maps the C library's functions
    for name, address in _nrt_python.c_helpers.items():
        llvm.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)


@contextlib.contextmanager
def own_settings(boundscheck: bool = False) -> Iterator[None]:
    """What simkit compiles must not depend on numba's debugging switches."""
    with global_compiler_lock:
        config.reload_config()
        before = config.BOUNDSCHECK, config.DISABLE_JIT
        config.BOUNDSCHECK, config.DISABLE_JIT = int(boundscheck), 0
        try:
            yield
        finally:
            config.BOUNDSCHECK, config.DISABLE_JIT = before


class _Cache(caching.NullCache):
    def __init__(self, function: Any) -> None:
        self._function = function

    def _key(self, signature: Any) -> str:
        return CodeFingerprint(toolchain(), self._function, str(signature)).digest

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if (stored := cache.read(self._key(sig))) is None:
            return None
        _provide_symbols()
        return compiler.CompileResult._rebuild(target_context, *pickle.loads(stored))

    def save_overload(self, sig: Any, cres: Any) -> None:
        cache.write(self._key(sig), serialize.dumps(cres._reduce()))


class _CachedDispatcher(CPUDispatcher):
    def compile(self, sig: Any) -> Any:
        with own_settings():
            return super().compile(sig)

    def __reduce__(self) -> str:
        return str(self.py_func.__qualname__)


def cached(function: F) -> F:
    """Put above `@njit`, to keep the machine code in simkit's cache.

    numba's `cache=True` misses an edit to a callee in another file, and fails where it has no
    folder to write to.
    """
    options = getattr(function, "targetoptions", {"nopython": True}) | {"no_cfunc_wrapper": True}
    dispatcher = _CachedDispatcher(getattr(function, "py_func", function), targetoptions=options)
    dispatcher._cache = _Cache(dispatcher.py_func)
    return cast(F, dispatcher)


class Compiled:
    """A function that numba compiled for one row of argument types. Raises what numba raises."""

    def __init__(self, dispatcher: Any, types: Sequence[Any]) -> None:
        dispatcher.compile(tuple(types))
        self.result = dispatcher.overloads[tuple(types)]
        self.returns = self.result.signature.return_type

    @classmethod
    def of(cls, function: Any, types: Sequence[Any]) -> "Compiled":
        """A Python function that only machine code will call."""
        lean = {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        return cls(CPUDispatcher(function, targetoptions=lean), types)

    @property
    def address(self) -> int:
        _loaded.append(self)
        return int(self.result.library.get_pointer_to_function(self.result.fndesc.llvm_func_name))

    @property
    def is_tied(self) -> bool:
        """To this process, so that it cannot be linked into code that is cached."""
        library = self.result.library
        return bool(library.has_dynamic_globals or "missing Environment" in library.get_llvm_str())

    @property
    def allocates(self) -> bool:
        functions = self.result.library._get_module_for_linking().functions
        return any(each.name.startswith("NRT_MemInfo_alloc") for each in functions)

    def call(self, builder: Any, values: Sequence[Any], address: Any = None) -> tuple[Any, Any]:
        """Write a call, by name or else to an address. Gives whether it raised, and its result."""
        context, signature = self.result.target_context, self.result.signature
        args = signature.args
        if address is None:
            callee = context.declare_function(builder.module, self.result.fndesc)
        else:
            shape = context.call_conv.get_function_type(self.returns, args)
            callee = builder.inttoptr(address, shape.as_pointer())
        status, value = context.call_conv.call_function(builder, callee, self.returns, args, values)
        value = imputils.fix_returning_optional(context, builder, signature, status, value)
        return status.is_error, value


def pack_array(
    builder: Any, array_type: Any, owner: Any, data: Any, shape: Any, strides: Any
) -> Any:
    context = cpu_target.target_context
    array = context.make_array(array_type)(context, builder)
    size = context.get_abi_sizeof(context.get_data_type(array_type.dtype))
    data, owner = builder.bitcast(data, array.data.type), builder.bitcast(owner, array.meminfo.type)
    populate_array(array, data, shape, strides, size, owner)
    return array._getvalue()


def unpack_array(builder: Any, array_type: Any, value: Any) -> list[Any]:
    """Its owner and data, and then its shape and strides."""
    context = cpu_target.target_context
    array = context.make_array(array_type)(context, builder, value)
    sizes = (cgutils.unpack_tuple(builder, each) for each in (array.shape, array.strides))
    return [array.meminfo, array.data, *(size for each in sizes for size in each)]
