"""Writing a course, proving its tests, and handing it out."""
