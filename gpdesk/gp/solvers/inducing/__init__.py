"""A solver for functions that a few hundred values describe, whatever the number of inputs.

`points` chooses the places of those values, and `solver` conditions them on all rows.
"""
