"""What can be learned about the Radeon kernels from their machine code."""
