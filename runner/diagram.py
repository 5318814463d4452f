"""A loaded diagram, with its studies and design tools."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .document.documents import Files
from .errors import UsageError, expect
from .files import PLOT_SUFFIXES, check_output_path
from .locating import locate
from .running.loaded import LoadedDiagram
from .running.run import Record

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from .design.fitting.answer import Fit
    from .design.linear_model import LinearModel
    from .design.parameters import SavedSettings
    from .design.step_check import StepCheck
    from .design.trim import Trim
    from .design.tune import Tuning
    from .drawing import Picture
    from .gradients.gradient import Gradient
    from .gradients.torch_function import TorchFunction
    from .running.real_time import RealTime
    from .studies.study import Study


def load(name: str | os.PathLike, parameters: Mapping[str, Any] | None = None) -> "Diagram":
    """Read and check a YAML file, or a bundled diagram by name. `parameters` then apply to every run."""
    expect(name, str | os.PathLike, "name", "a path, or the name of a bundled diagram")
    return Diagram(locate(name), Files(), parameters)


class Diagram(LoadedDiagram):
    """A checked diagram. It compiles when first run, and later edits to its files do not change it.

    Wherever `parameters` are taken, a key is a parameter's name, `block.parameter`, `time.stop` or one element such
    as `rov.added_mass[2]`, and a value is what the file could hold there.
    """

    def draw(self, path: str | Path | None = None, inside: str = "") -> "Figure | None":
        """Its picture, or that of a subsystem or state machine. With a path it is saved, as .svg, .png or .pdf."""
        from .drawing import LIGHT_INKS
        from .drawing.saving import picture_figure, save_picture

        picture = self._picture(inside)
        return picture_figure(picture, LIGHT_INKS) if path is None else save_picture(picture, Path(path), LIGHT_INKS)

    def _repr_svg_(self) -> str | None:
        from .drawing import LIGHT_INKS
        from .drawing.saving import picture_svg

        with suppress(UsageError):  # It has too many blocks to draw.
            return picture_svg(self._picture(""), LIGHT_INKS)
        return None

    def _picture(self, inside: str) -> "Picture":
        from .drawing import Sketch, draw_inside

        return draw_inside(Sketch(self.file, self.planner.files.copy(), self.overrides(None)), inside, self.outline())

    def batch(
        self,
        runs: int = 1,
        vary: Mapping[str, Any] | None = None,
        *,
        cases: Any = None,
        sampling: str = "random",
        paired: bool = False,
        parameters: Mapping[str, Any] | None = None,
        seed: int | None = None,
        record: Record = False,
        require: Mapping[str, Any] | None = None,
        folder: str | os.PathLike | None = None,
        workers: int | None = None,
        client: Any = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> "Study":
        """Run `runs` times at each of the `cases` and each point of the grid. docs/studies.md has the details.

        Under `vary`, a list is an axis of the grid, and anything else a distribution. `record` keeps trajectories.
        With a `folder`, the study is kept there and resumes from there. `client` is a Dask client or address.
        `require` names conditions on the report, and the study counts the runs that meet each.
        """
        from .studies.batch import run_study
        from .studies.settings import StudySettings

        design = StudySettings(runs, vary or {}, cases, sampling, paired, parameters or {}, seed, record, require or {})
        return run_study(self, design, Path(folder).expanduser() if folder else None, workers, client, progress)

    def sensitivity(
        self,
        of: str,
        vary: Mapping[str, Any],
        runs: int = 1024,
        *,
        parameters: Mapping[str, Any] | None = None,
        seed: int | None = None,
        plot: str | Path | None = None,
        folder: str | os.PathLike | None = None,
        workers: int | None = None,
        client: Any = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> "pd.DataFrame":
        """The Sobol indices of a reported value: a row for each varied name, with `first`, `total` and their intervals.

        It takes `runs` times two more than the number of names. `plot` is a file for a bar chart.
        """
        from .studies.sensitivity import plot_sensitivity, sensitivity
        from .studies.settings import StudySettings

        if plot:
            check_output_path(plot, PLOT_SUFFIXES, self.files)
        design = StudySettings(runs, vary, parameters=parameters or {}, seed=seed)
        indices = sensitivity(
            self, of, design, Path(folder).expanduser() if folder else None, workers, client, progress
        )
        if plot:
            plot_sensitivity(indices, of, plot)
        return indices

    def gradient(
        self,
        of: str,
        by: str | Sequence[str],
        *,
        parameters: Mapping[str, Any] | None = None,
        seed: int | None = None,
        run: int = 0,
        runs: int = 1,
        vary: Mapping[str, Any] | None = None,
        cases: Any = None,
        sampling: str = "random",
    ) -> "Gradient":
        """A reported value, and its exact derivative `by` each of some parameters, with the noise held fixed.

        With `runs`, `vary` or `cases`, it is the mean over that study. docs/gradients.md has the details.
        """
        from .gradients.gradient import Differentiable
        from .studies.settings import StudySettings

        conditions = StudySettings(runs, vary or {}, cases, sampling, parameters=parameters or {}, seed=seed)
        function = Differentiable(self, of, conditions, run)
        return function(function.present(by))

    def torch_function(self, of: str) -> "TorchFunction":
        """A reported value as a differentiable torch function of parameters, and of modules for `Network` blocks."""
        from .extras import require_extra

        require_extra("train", "A diagram as a torch function")
        from .gradients.torch_function import TorchFunction

        return TorchFunction(self, of)

    def linearize(
        self,
        inputs: str | Sequence[str] = (),
        outputs: str | Sequence[str] = (),
        *,
        loop: str | None = None,
        opened: str | Sequence[str] = (),
        at: "float | Trim | SavedSettings" = 0.0,
        pade: int = 6,
        parameters: Mapping[str, Any] | None = None,
    ) -> "LinearModel":
        """The linear model from small additions to some signals to the changes in others, or else the gain of a `loop`.

        The `opened` signals pass on no change. `at` is a time in a run, or a trim. `pade` is the order with which a
        delay is approximated. docs/design-tools.md has the details of this and the next three.
        """
        from .design.linearize import linearize

        expect(loop, str | None, "loop", "the name of one signal")
        return linearize(self, inputs, outputs, loop, opened, at, pade, parameters)

    def trim(
        self,
        hold: Mapping[str, Any] | None = None,
        free: str | Sequence[str] = (),
        *,
        moving: str | Sequence[str] = (),
        at: float = 0.0,
        parameters: Mapping[str, Any] | None = None,
    ) -> "Trim":
        """The steady state, and the `free` parameters, that `hold` some signals at given values.

        The `moving` states need not be steady. Sources give what they would at the time `at`.
        """
        from .design.trim import trim

        expect(hold, Mapping | None, "hold", "a mapping of signals to values")
        return trim(self, hold or {}, free, moving, at, parameters)

    def tune(
        self,
        minimize: str,
        over: Mapping[str, Any],
        *,
        runs: int = 1,
        vary: Mapping[str, Any] | None = None,
        sampling: str = "random",
        statistic: str = "mean",
        parameters: Mapping[str, Any] | None = None,
        seed: int | None = None,
        generations: int = 200,
        workers: int | None = None,
        gradient: bool = False,
    ) -> "Tuning":
        """The parameters, each `over` its `(low, high)`, for which a reported value is least; with `-name`, greatest.

        Every candidate meets the same `runs` and `vary` as a study would, and scores their `statistic`. With
        `gradient`, the search goes downhill from the diagram's own values, which suits many numbers and a smooth cost.
        """
        from .design.tune import tune
        from .studies.settings import StudySettings

        conditions = StudySettings(runs, vary or {}, sampling=sampling, parameters=parameters or {}, seed=seed)
        return tune(self, minimize, over, conditions, statistic, generations, workers, gradient=gradient)

    def real_time(
        self,
        parameters: Mapping[str, Any] | None = None,
        *,
        seed: int | None = None,
        run: int = 0,
        record: Record = None,
    ) -> "RealTime":
        """Compile a run that keeps pace with the clock. Its `run` starts it, and it counts the late ticks."""
        from .running.real_time import RealTime

        return RealTime(self, parameters, seed, run, record)

    def export(
        self,
        target: str | os.PathLike,
        block: str = "",
        *,
        parameters: Mapping[str, Any] | None = None,
        float32: bool = False,
        test_seconds: float = 5.0,
        fmi: int = 3,
        platforms: Sequence[str] | None = None,
    ) -> list[Path]:
        """Write the diagram, or one `block` or subsystem of it, as C in a folder or as a `.fmu` file. Gives the files.

        C comes with test vectors of the first `test_seconds` of a run. An FMU follows version 2 or 3 of `fmi`, with
        binaries for some `platforms`, by default linux, windows and macos. docs/export.md has the details.
        """
        from .running.export import export

        return export(self, target, block, self.overrides(parameters), float32, test_seconds, fmi, platforms)

    def fit(
        self,
        signals: Mapping[str, str],
        start: Mapping[str, Any] | str | Sequence[str],
        *,
        bounds: Mapping[str, Any] | None = None,
        logs: Sequence[str | Path | Mapping[str, Any]] | None = None,
        parameters: Mapping[str, Any] | None = None,
        seed: int | None = None,
        workers: int | None = None,
    ) -> "Fit":
        """The parameters that bring each of the model's `signals` nearest to its logged one, with standard errors.

        `start` gives their first guesses, or just their names. Each of the `logs` is a file to replay in place of the
        diagram's own, or a mapping of parameters. docs/design-tools.md has the details.
        """
        from .design.fitting.fit import fit

        return fit(self, signals, start, bounds or {}, logs, parameters, seed, workers)

    def check_step(
        self, parameters: Mapping[str, Any] | None = None, *, seed: int | None = None, run: int = 0
    ) -> "StepCheck":
        """How much the results change under the solver `auto` or, if that is in use, a tighter tolerance."""
        from .design.step_check import check_step

        return check_step(self, self.run(parameters, seed=seed, run=run), parameters)
