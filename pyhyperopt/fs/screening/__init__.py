"""The start of a search: the columns worth searching, and the subsets to begin with."""
