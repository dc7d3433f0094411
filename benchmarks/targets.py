"""Stating a benchmark's targets, so that its run fails when one is missed."""

import sys


class Targets:
    """Prints each figure beside its target. Call `finish` last."""

    def __init__(self) -> None:
        self._missed: list[str] = []

    def at_least(self, name: str, figure: float, target: float) -> None:
        self._report(name, figure, f"at least {target:g}", figure >= target)

    def at_most(self, name: str, figure: float, target: float) -> None:
        self._report(name, figure, f"at most {target:g}", figure <= target)

    def _report(self, name: str, figure: float, target: str, is_met: bool) -> None:
        print(f"{name}: {figure:.4g} ({target}){'' if is_met else ' MISSED'}", flush=True)
        if not is_met:
            self._missed.append(name)

    def finish(self) -> None:
        if self._missed:
            sys.exit(f"Missed: {'; '.join(self._missed)}.")
