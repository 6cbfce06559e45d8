"""What an expression means: a tree of operators.

Each operator is one subclass of `node.Node`, which holds all that there is to know of it: its
shape, its value, its derivative and its degree. No other module lists the operators.

    algebra     numbers, sums, products, powers, comparisons
    symbols     the world's data, and what `let` declares
    functions   exp, log, Γ, Φ and the rest, in one table with their spellings
    sums        sums, products and maxima over an index
    matrices    transposes, inverses, blocks
    moments     expectations, and what is built from them
    calculus    derivatives, integrals, infinite sums, limits
    constraints symbols that must meet conditions
"""
