"""One run of a queue on the kernel. These modules are compiled, and their clock counts microseconds."""
