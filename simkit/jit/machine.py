"""From numba's LLVM code to machine code that stands alone, and from that to an address.

Each compiled function becomes one object file with a single visible symbol. So nothing in it can
clash with another version of itself, and LLVM optimises it as a whole.
"""

import functools
import os
import re
from dataclasses import dataclass
from typing import Any

import llvmlite.binding as llvm

from simkit.jit.primitives import RAISED

_SLOW_PDEP = ("znver1", "znver2", "bdver4")  # these have the instruction, in slow microcode

# numba's functions return a status and write their result through a pointer.
_ENTRY = """
define i64 @simkit_entry(i64 %a, i64 %b) {{
  %result = alloca i64
  %exception = alloca ptr
  %status = call i32 {callee}(ptr %result, ptr %exception, i64 %a, i64 %b)
  %value = load i64, ptr %result
  %fine = icmp eq i32 %status, 0
  %answer = select i1 %fine, i64 %value, i64 {raised}
  ret i64 %answer
}}
"""


class CompileError(Exception):
    """Code that numba cannot compile. `where` is a file and line, if known."""

    def __init__(self, reason: str, where: tuple[str, int] | None = None) -> None:
        super().__init__(reason)
        self.reason, self.where = reason, where


@dataclass
class Lowered:
    """What numba made of a function."""

    code: str
    symbol: str
    address: int | None
    """Set if the code works only in this process, where numba has put it at this address."""
    keep_alive: Any


@functools.cache
def cpu() -> tuple[str, str]:
    """The CPU's name and features. SIMKIT_PORTABLE=1 asks for baseline instructions only."""
    if os.environ.get("SIMKIT_PORTABLE") == "1":
        return "generic", ""
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def has_fast_pdep() -> bool:
    name, features = cpu()
    return "+bmi2" in features and name not in _SLOW_PDEP


def _target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    reloc = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(*cpu(), opt=3, reloc=reloc, jit=True)


@functools.cache
def _keep_conditional_moves() -> None:
    """On x86, LLVM likes to turn them back into branches, which random cards then mispredict."""
    if llvm.get_process_triple().startswith("x86"):
        llvm.set_option("simkit", "-x86-cmov-converter=false")


def _optimise(module: Any, target: Any) -> None:
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.inlining_threshold = 1000
    builder = llvm.create_pass_builder(target, tuning)
    # No allocation is ever shared between threads, so reference counts need not be atomic.
    plain = llvm.create_new_module_pass_manager()
    plain.add_lower_atomic_pass()
    plain.run(module, builder)
    builder.getModulePassManager().run(module, builder)


def link(lowered: Lowered) -> tuple[bytes, bool]:
    """An object file, and whether it calls into numba's runtime."""
    if lowered.address is None:
        # Once inlined, reference counts on memory that has no owner fold away.
        code = re.sub(r"(?m)^(attributes #.*)\bnoinline\b", r"\1inlinehint", lowered.code)
        callee = f'@"{lowered.symbol}"'
    else:
        code, callee = "", f"inttoptr (i64 {lowered.address} to ptr)"
    target = _target_machine()
    _keep_conditional_moves()
    module = llvm.parse_assembly(code + _ENTRY.format(callee=callee, raised=RAISED))
    module.triple, module.data_layout = target.triple, str(target.target_data)
    for item in (*module.functions, *module.global_variables):
        if not item.is_declaration and item.name != "simkit_entry":
            item.linkage = "internal"
    _optimise(module, target)
    outside = [i.name for i in (*module.functions, *module.global_variables) if i.is_declaration]
    return target.emit_object(module), not all(name.startswith("llvm.") for name in outside)


def load(machine_code: bytes) -> int:
    """Map an object file into this process for good, and return the address of its entry."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(machine_code))
    engine.finalize_object()
    address = int(engine.get_function_address("simkit_entry"))
    engine.detach()  # never unmapped: an abandoned thread may still run it as Python exits
    return address
