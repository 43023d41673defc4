"""One module per input format. `kinelex.formats.registry` imports each on first use."""
