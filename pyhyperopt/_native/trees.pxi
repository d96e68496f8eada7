# Native gradient-boosted trees.
