// The emulation needs no subgroups, matrices or FP8.
