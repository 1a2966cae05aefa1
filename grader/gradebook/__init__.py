"""Stored submissions and results, the policies that make marks of them, and batch runs."""
