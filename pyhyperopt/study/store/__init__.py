"""A study on disk, and whether a new call may add to it."""
