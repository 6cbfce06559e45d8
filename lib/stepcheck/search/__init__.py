"""Looking for a case in which a claim is false, and making sure that one could have been found.

`outline` measures what the claim needs of its tests. `trials` lists the cases to try, and `stage`
builds each. `testing` evaluates the claim in them, with `corners` to hunt down the narrow failure
of an inequality and `coverage` to refuse a pass that could not have failed. `normal` and
`simulation` take the claims that no finite world can test. `examples` finds a failure that is small
enough to show, and `counterexample` puts it into words.
"""
