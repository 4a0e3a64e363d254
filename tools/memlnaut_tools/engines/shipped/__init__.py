"""The engines that come with the instrument, and two programs of its own. `make kernels` compiles
them into the firmware."""
