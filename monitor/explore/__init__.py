"""The cases behind a number, what to label next, and emerging issues."""
