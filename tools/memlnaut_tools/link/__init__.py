"""Everything that talks to a board. It all goes through mpremote, the virtual board too."""
