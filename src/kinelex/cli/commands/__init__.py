"""One function for each command. Its docstring is the help text, and its parameters the options.

The library is imported lazily, so that `--help` and usage errors load no NumPy. Typer evaluates
annotations, so the signature of a command must not name a lazily imported type.
"""
