"""Makes the WASI build of CPython behave as CPython does on Linux. All of it is imported into the snapshot."""
