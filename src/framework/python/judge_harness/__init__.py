"""Lists the tests of one file, or runs one of them, for pytest and unittest."""
