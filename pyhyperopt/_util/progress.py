"""The progress bar: the best value so far, and the time left."""

import sys
import time
from typing import Any

PATIENCE_SECONDS = 2.0


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Progress:
    """Shows at once for True; for None, on a terminal or in a notebook once a run lasts."""

    def __init__(self, wanted: bool | None, label: str) -> None:
        self.enabled = _is_watched() if wanted is None else wanted
        self._label = label
        self._show_at = time.monotonic() + (0 if wanted else PATIENCE_SECONDS)
        self._bar: Any = None

    def update(self, share: float, note: str) -> None:
        if self._bar is None:
            if not self.enabled or time.monotonic() < self._show_at:
                return
            from tqdm import tqdm

            class Bar(tqdm):
                monitor_interval = 0  # tqdm's monitor is a thread that would outlive the call

            layout = "{desc} {percentage:3.0f}%|{bar}| {remaining} left{postfix}"
            self._bar = Bar(
                total=1.0,
                initial=share,
                desc=self._label,
                bar_format=layout,
                miniters=0,
                smoothing=0,
            )
        self._bar.set_postfix_str(note, refresh=False)
        self._bar.update(min(share - self._bar.n, 1 - self._bar.n))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
