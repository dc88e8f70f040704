"""The kernels of the mutation benchmark, in one file for each driver or family of drivers."""
