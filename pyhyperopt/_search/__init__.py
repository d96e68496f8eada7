"""Domains, objectives, the `Optimizer`, its `Result` and its checkpoints."""
