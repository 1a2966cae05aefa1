"""Explains a result: what the student did, and where the lesson covers it."""
