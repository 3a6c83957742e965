"""From a function's bytecode to LLVM code: `bytecode`, then `flow`, then `emit`."""
