"""The command line: it parses options, calls the library and prints the result."""

from kinelex.cli.app import main

__all__ = ["main"]
