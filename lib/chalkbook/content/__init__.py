"""What a page can hold: maths, theorems, derivations, figures and the outputs of cells."""
