"""Host tools for the MEMLNaut: the command, the shim and the virtual board."""
