"""What `linearize` gives."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import UsageError
from ..extras import require_extra
from ..files import writing
from .margins import Margins, find_margins
from .matrices import Matrices, Transfer

if TYPE_CHECKING:
    import control
    from matplotlib.figure import Figure

MODEL_SUFFIXES = (".npz", ".mat")
_POINTS_A_DECADE = 60
_MANY_STATES = 40
_ROUNDING = 1e-9
_INFINITE = 1e13
"""A zero this many times faster than any pole comes from rounding."""


@dataclass(eq=False)
class LinearModel:
    """dx/dt, or with a `dt` the next x, = A x + B u, and y = C x + D u, in deviations from the operating point."""

    A: np.ndarray
    B: np.ndarray
    C: np.ndarray
    D: np.ndarray
    dt: float
    """Seconds between samples, or 0 for a continuous model."""
    states: list[str]
    inputs: list[str]
    outputs: list[str]
    is_loop: bool = False
    """Whether it is a loop's gain L, signed so that the closed loop is L / (1 + L)."""
    title: str = ""
    notes: list[str] = field(default_factory=list)
    _true_delay: "Callable[[LinearModel], tuple[LinearModel, Margins]] | None" = None
    _data_files: Collection[Path] = ()

    def __repr__(self) -> str:
        kind = f"sampled every {self.dt:g} s" if self.dt else "continuous"
        return f"<LinearModel of {len(self.states)} states, from {self.inputs} to {self.outputs}, {kind}>"

    @cached_property
    def system(self) -> "control.StateSpace":
        """The model in python-control, whose labels have `_` where a name has a dot."""
        require_extra("control", "A python-control system")
        import control

        labels = {"states": self.states, "inputs": self.inputs, "outputs": self.outputs}
        unique = {kind: names for kind, names in labels.items() if names and len(set(names)) == len(names)}
        options: Any = {kind: [name.replace(".", "_") for name in names] for kind, names in unique.items()}
        return control.StateSpace(self.A, self.B, self.C, self.D, self.dt, **options)

    @cached_property
    def poles(self) -> np.ndarray:
        """In s, or in z for a sampled model."""
        return np.sort_complex(np.linalg.eigvals(self.A))

    @cached_property
    def zeros(self) -> np.ndarray:
        """Those of a model with one input and one output; otherwise none."""
        if self.D.shape != (1, 1):
            return np.array([])
        roots = self._matrices.zeros()
        return np.sort_complex(roots[np.abs(roots) < _INFINITE * np.abs(self.poles).max(initial=1)])

    @property
    def _matrices(self) -> Matrices:
        return Matrices(self.A, self.B, self.C, self.D, self.states)

    def in_s(self, roots: np.ndarray) -> np.ndarray:
        """Poles or zeros in the s-plane, less those of a sampled model that lie at z = 0."""
        return np.log(roots[np.abs(roots) > 1e-12]) / self.dt if self.dt else roots

    @property
    def closed_loop_poles(self) -> np.ndarray:
        self._require_loop()
        return np.sort_complex(
            np.linalg.eigvals(self.A - self.B @ np.linalg.solve(np.eye(len(self.D)) + self.D, self.C))
        )

    @property
    def margins(self) -> Margins:
        """Those of the true delays, whatever the order with which the matrices approximate them."""
        return self._judged[1]

    @property
    def with_true_delay(self) -> "LinearModel":
        """The loop from which the margins come: its delays are exact at every frequency that bears on them."""
        return self._judged[0]

    @cached_property
    def _judged(self) -> "tuple[LinearModel, Margins]":
        self._require_loop()
        if self.D.shape != (1, 1):
            raise UsageError(f"Margins need a loop of one signal. Break it at an element, such as {self.inputs[0]}.")
        return self._true_delay(self) if self._true_delay else (self, self.margins_up_to(0.0))

    def margins_up_to(self, band: float) -> Margins:
        """The margins of these matrices. Up to `band` rad/s, the phase may turn as evenly as that of a delay."""
        poles = self.in_s(self.closed_loop_poles)
        # A mode that the loop neither damps nor excites, such as a free heading, lies on the edge but for rounding.
        is_stable = bool((np.real(poles) <= _ROUNDING * np.abs(poles).max(initial=0)).all())
        transfer = Transfer(self._matrices, triangular=len(self.A) > _MANY_STATES)
        even = np.linspace(0, np.pi / self.dt if self.dt else band, 4 * len(self.A) + 2)
        grid = np.union1d(self.frequencies(4), even[(even > 0) & (even < even[-1])])
        return find_margins(lambda omega: transfer(self._points(omega))[..., 0, 0], grid, self.dt, is_stable)

    def _require_loop(self) -> None:
        if not self.is_loop:
            raise UsageError("Margins and closed-loop poles belong to a loop. Name the signal at which to break it.")

    def response(self, omega: Any) -> np.ndarray:
        """The complex gain at some frequencies in rad/s, with the outputs and the inputs as the last two axes."""
        return Transfer(self._matrices)(self._points(omega))

    def _points(self, omega: Any) -> np.ndarray:
        return np.exp(1j * np.asarray(omega) * self.dt) if self.dt else 1j * np.asarray(omega)

    def frequencies(self, spare_decades: float = 1) -> np.ndarray:
        """A grid in rad/s that spans the poles and zeros, and is fine enough to resolve each resonance."""
        roots = self.in_s(np.hstack([self.poles, self.zeros, self.closed_loop_poles if self.is_loop else []]))
        sizes = np.abs(roots)
        sizes = sizes[sizes > 1e-7 * sizes.max(initial=1e-3 / self.dt if self.dt else 0)]
        low, high = (sizes.min(), sizes.max()) if len(sizes) else (1.0, 1.0)
        high = np.pi / self.dt if self.dt else high * 10**spare_decades
        low = min(low, high / 10) / 10**spare_decades
        widths = np.maximum(np.abs(np.real(roots)), 1e-9 * np.abs(roots))
        near = (np.imag(roots)[:, None] + widths[:, None] * np.linspace(-3, 3, 12))[
            np.imag(roots) > 10 * widths
        ].ravel()
        grid = np.geomspace(low, high, int(_POINTS_A_DECADE * np.log10(high / low)))
        return np.union1d(grid, near[(near > low) & (near < high)])

    def plot(self, path: str | Path | None = None) -> "Figure | None":
        """A Bode plot and the poles. With a path they are saved, as .png, .svg, .pdf or .jpg."""
        from ..results.plotting import figure_or_file
        from .figure import draw_figure

        return figure_or_file(path, lambda: draw_figure(self))

    def _repr_png_(self) -> bytes | None:
        from ..results.plotting import as_png

        return (figure := self.plot()) and as_png(figure)

    def save(self, path: str | Path) -> None:
        """Write A, B, C, D, dt and the names to a .npz or .mat file."""
        from scipy.io import savemat

        fields: dict[str, Any] = {key: getattr(self, key) for key in (*"ABCD", "dt", "states", "inputs", "outputs")}
        with writing(path, MODEL_SUFFIXES, self._data_files) as temporary, temporary.open("wb") as file:
            if temporary.suffix.lower() == ".mat":
                savemat(file, fields)
            else:
                np.savez(file, **fields)
