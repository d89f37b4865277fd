"""The solver for subjects and groups: a small dense block for each, joined by what they share."""
