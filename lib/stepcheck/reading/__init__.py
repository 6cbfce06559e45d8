"""From rows of TeX to what they mean. What could be read two ways is refused.

`statements` makes a claim of each relation, and `declarations` and `definitions` give names their
meanings. `constraining` and `assumptions` make conditions true, by the rules in `imposing`.

`reader` reads an expression. It hands each special form, such as a sum or a probability, to the
module that knows it; those modules see only its base class, in `state`.
"""
