"""From LLVM code to machine code that stands alone, and from that to an address.

Each compiled function becomes one object file with a single visible symbol. So nothing in it can
clash with another version of itself, and LLVM optimises it as a whole.
"""

import functools
import os
import re
from typing import Any, NamedTuple

import llvmlite.binding as llvm

_SLOW_PDEP = ("znver1", "znver2", "bdver4")  # these have the instruction, in slow microcode
_FEWER_BRANCHES = (
    "-two-entry-phi-node-folding-threshold=12",
    "-phi-node-folding-threshold=8",
    "-bonus-inst-threshold=3",
    "-jump-is-expensive",
    "-inline-threshold=400",  # the pipeline's own setting for this has no effect
)

PRINTS = "it prints"
USE_MEMORY = "keep what changes in a simkit.memory(...) field"
"""How the reason ends when code changes something that outlives the call."""


class CompileError(Exception):
    """Code that does not compile. `where` is a file and line, if known."""

    def __init__(self, reason: str, where: tuple[str, int] | None = None) -> None:
        super().__init__(reason)
        self.reason, self.where = reason, where


class Failure(NamedTuple):
    """Why machine code may give up, and the file and line in users' code."""

    reason: str
    where: tuple[str, int] | None


class Lowered(NamedTuple):
    """A function as LLVM code."""

    code: str
    foreign: list[str]
    """The modules that numba made for it."""
    failures: list[Failure]
    is_inexact: bool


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
def _avoid_branches() -> None:
    """LLVM takes them for cheap, but a CPU cannot predict those that depend on random cards."""
    for option in _FEWER_BRANCHES:
        llvm.set_option("simkit", option)
    if llvm.get_process_triple().startswith("x86"):
        llvm.set_option("simkit", "-x86-cmov-converter=false")


def _optimise(module: Any, target: Any) -> None:
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    builder = llvm.create_pass_builder(target, tuning)
    # No allocation is ever shared between threads, so reference counts need not be atomic.
    plain = llvm.create_new_module_pass_manager()
    plain.add_lower_atomic_pass()
    plain.run(module, builder)
    builder.getModulePassManager().run(module, builder)


def link(lowered: Lowered) -> bytes:
    """An object file."""
    target = _target_machine()
    _avoid_branches()
    module = llvm.parse_assembly(lowered.code)
    module.triple, module.data_layout = target.triple, str(target.target_data)
    for code in lowered.foreign:
        # Once inlined, reference counts on memory that has no owner fold away.
        code = re.sub(r"(?m)^(attributes #.*)\bnoinline\b", r"\1inlinehint", code)
        module.link_in(llvm.parse_assembly(code))
    for item in (*module.functions, *module.global_variables):
        if not item.is_declaration and item.name != "simkit_entry":
            item.linkage = "internal"
    module.verify()
    _optimise(module, target)
    return bytes(target.emit_object(module))


def load(machine_code: bytes) -> int:
    """Map an object file into this process for good, and return the address of its entry."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(machine_code))
    engine.finalize_object()
    address = int(engine.get_function_address("simkit_entry"))
    engine.detach()  # never unmapped: an abandoned thread may still run it as Python exits
    return address
