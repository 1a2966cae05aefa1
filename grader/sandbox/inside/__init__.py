"""Code that runs in sandbox processes.

Whatever the template imports makes every fork slower, so its modules keep to a few small parts of the
standard library and import `typing` for the type checker only.
"""
