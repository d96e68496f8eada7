"""The case for a panel: held-out scores, their intervals, each column's part, and the report."""
