"""One test case: a finite probability space, and a value for each free symbol."""
