"""From takes to the parameters that `kinelex.runtime` runs."""
