"""TeX as it is printed: rows of atoms, with no meaning yet."""
