"""What scores a subset of columns. Code outside this folder sees only `Model` and `Judge`."""
