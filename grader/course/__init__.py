"""Courses on disk: specs, solutions and lessons."""
