"""The bundled strategies: one file each, written against the public API like any other."""
