"""Turn a stored table into a file to take away, in two steps.

`job` reads the Arrow in the sandbox, as generated code may have written it, and gives plain cells.
`writer` makes CSV or xlsx of those, so nothing that code wrote reaches a user as anything but data.
"""
