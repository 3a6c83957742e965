"""From a function's bytecode to LLVM code: `bytecode`, then `inference`, then `emit`."""
