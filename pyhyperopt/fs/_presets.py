"""The set-ups that `select` starts from: its own, and those of the two papers."""

from dataclasses import dataclass, field
from typing import Any

from pyhyperopt.fs.judges import blend


@dataclass(frozen=True)
class Preset:
    algo: str
    estimator: str
    n_agents: int
    max_evals: int | None = None
    max_iter: int | None = None
    transfer: str = "threshold"
    transfer_limit: float | None = None
    cv: Any = None
    scoring: str | None = None  # for classification
    scale: str = "auto"  # for native fitness
    penalty: float | None = None
    informed: bool = False  # starts from rankings of the columns, not at random
    options: dict[str, dict[str, Any]] = field(default_factory=dict)  # by algorithm


PRESETS: dict[str | None, Preset] = {
    None: Preset(
        algo="HBO",
        estimator=blend.NAME,
        n_agents=30,
        max_evals=2000,
        informed=True,
    ),
    "hbo": Preset(
        algo="HBO",
        estimator="knn",
        n_agents=30,
        max_iter=1000,
        cv=0.2,
        scoring="accuracy",
        scale="minmax",
        penalty=0.01,
        options={  # Table 3
            "HBO": {"degree": 3},
            "PSO": {"w": 0.9, "w_end": 0.2, "c1": 2, "c2": 2},
            "SMA": {"z": 0.3},
            "ALO": {"window": "raw"},
        },
    ),
    "hypercomplex": Preset(
        algo="QCS",
        estimator="opf",
        n_agents=15,
        max_iter=25,
        transfer="S2",
        transfer_limit=20,
        cv=0.5,
        scoring="opf_accuracy",
        scale="minmax",
        penalty=0,
        options={  # Table 2
            "CS": {"form": "single", "beta": 1.5, "p": 0.25, "alpha": 0.8},
            "PSO": {"w": 0.7, "c1": 1.7, "c2": 1.7},
        },
    ),
}
