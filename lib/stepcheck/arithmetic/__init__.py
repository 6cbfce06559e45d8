"""Numbers, random variables and matrices, exact where possible and with error bounds where not."""
