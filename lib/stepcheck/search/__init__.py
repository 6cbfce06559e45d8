"""Looking for a case in which a claim is false, and making sure that one could have been found.

judging                     chooses between the next two
exact, simulation           run the tests; `normal` prepares normal variables for them
outline                     measures what a claim needs of its tests
trials, stage, testing      list the cases, build each, and evaluate the claim in it
exploring, corners          hunt for the narrow failure of an inequality
coverage, blind_spots       refuse a pass that could not have failed
examples, counterexample    find a failure that is small enough to show, and put it into words
"""
