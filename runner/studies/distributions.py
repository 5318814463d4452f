"""What an entry under `vary` means: a list of values for the grid, or a distribution to draw from."""

from collections.abc import Callable, Mapping
from math import prod
from typing import Any, NamedTuple

import numpy as np

from ...common.suggest import suggestion
from ..model.reading.variables import plain_override

MOST_RUNS = 20_000_000


class Distribution(NamedTuple):
    shape: tuple[int, ...]
    quantile: Callable[[np.ndarray], np.ndarray]
    """From numbers between 0 and 1, one for each element of each run, to values."""


class Choice(NamedTuple):
    """One of some values, at random."""

    values: list[Any]


Variation = list[Any] | Choice | Distribution


def draws_for(variation: Variation) -> int:
    """How many random numbers one run takes."""
    return prod(variation.shape) if isinstance(variation, Distribution) else 1


def _require(holds: Any, rule: str) -> None:
    if not np.all(holds):
        raise ValueError(rule)


def _uniform(u: np.ndarray, low: Any, high: Any) -> np.ndarray:
    _require(low <= high, "low must not be above high")
    return low + (high - low) * u


def _normal(u: np.ndarray, mean: Any, std: Any) -> np.ndarray:
    from scipy.special import ndtri

    _require(std >= 0, "std must not be negative")
    return mean + std * ndtri(u)


def _loguniform(u: np.ndarray, low: Any, high: Any) -> np.ndarray:
    _require(low > 0, "low must be above zero")
    return np.exp(_uniform(u, np.log(low), np.log(np.maximum(high, 1e-300))))


def _lognormal(u: np.ndarray, mu: Any, sigma: Any) -> np.ndarray:
    return np.exp(_normal(u, mu, sigma))


def _triangular(u: np.ndarray, low: Any, mode: Any, high: Any) -> np.ndarray:
    from scipy.stats import triang

    _require((low <= mode) & (mode <= high) & (low < high), "low, mode and high must be in that order")
    return triang.ppf(u, (mode - low) / (high - low), low, high - low)


def _integers(u: np.ndarray, low: Any, high: Any) -> np.ndarray:
    _require((low % 1 == 0) & (high % 1 == 0) & (low <= high), "low and high must be whole numbers, in that order")
    return np.minimum(np.floor(_uniform(u, low, high + 1)), high).astype(np.int64)


_QUANTILES: Mapping[str, tuple[Callable[..., np.ndarray], tuple[str, ...]]] = {
    "uniform": (_uniform, ("low", "high")),
    "normal": (_normal, ("mean", "std")),
    "loguniform": (_loguniform, ("low", "high")),
    "lognormal": (_lognormal, ("mu", "sigma")),
    "triangular": (_triangular, ("low", "mode", "high")),
    "integers": (_integers, ("low", "high")),
}
_SPACINGS = {"linspace": np.linspace, "geomspace": np.geomspace}


def _checked(quantile: Callable[[np.ndarray], np.ndarray]) -> Distribution:
    with np.errstate(all="ignore"):
        middle = np.asarray(quantile(np.array(0.5)))
    _require(middle.size > 0 and np.isfinite(middle), "its parameters do not make a distribution")
    return Distribution(middle.shape, quantile)


def _frozen(distribution: Any) -> Distribution:
    if hasattr(distribution, "ppf") or hasattr(distribution, "icdf"):
        return _checked(getattr(distribution, "ppf", None) or distribution.icdf)

    # A multivariate distribution has no quantiles, so one of the numbers seeds each of its draws.
    shape = np.shape(distribution.rvs(random_state=0))

    def draw(u: np.ndarray) -> np.ndarray:
        generators = map(np.random.default_rng, (u.reshape(len(u), -1)[:, 0] * 2**53).astype(np.int64))
        return np.reshape([distribution.rvs(random_state=each) for each in generators], u.shape)

    return Distribution(shape, draw)


def _from_scipy(name: str, arguments: Any, number: Callable[[Any], Any]) -> Distribution:
    import scipy.stats

    family = getattr(scipy.stats, name, None)
    if not isinstance(family, scipy.stats.rv_continuous | scipy.stats.rv_discrete):
        raise ValueError(f"there is no distribution '{name}'. {suggestion(name, [*_QUANTILES, 'choice', *_SPACINGS])}")
    try:
        if isinstance(arguments, Mapping):
            return _frozen(family(**{key: number(value) for key, value in arguments.items()}))
        return _frozen(family(*map(number, arguments)))
    except TypeError:
        raise ValueError(f"scipy.stats.{name} takes {family.shapes or ''} and loc and scale") from None


def read_variation(spec: Any, number: Callable[[Any], Any]) -> Variation:
    """`number` computes an argument, which may be an expression."""
    if any(hasattr(spec, method) for method in ("ppf", "icdf", "rvs")):
        return _frozen(spec)
    if not isinstance(spec, Mapping):
        return _values(spec)
    if len(spec) != 1:
        raise ValueError("name one distribution, as in {uniform: [0, 1]}")
    ((name, arguments),) = spec.items()
    if name == "choice":
        return Choice(_values(arguments))
    if name not in _QUANTILES and name not in _SPACINGS:
        return _from_scipy(str(name), arguments, number)
    function, names = _QUANTILES.get(name) or (_SPACINGS[name], ("first", "last", "count"))
    if isinstance(arguments, Mapping) and set(arguments) == set(names):
        arguments = [arguments[each] for each in names]
    if isinstance(arguments, Mapping | str) or not hasattr(arguments, "__len__") or len(arguments) != len(names):
        raise ValueError(f"{name} takes [{', '.join(names)}]")
    values = [np.asarray(number(each)) for each in arguments]
    if name in _SPACINGS:
        _require(
            values[2].ndim == 0 and values[2] % 1 == 0 and 1 <= values[2] <= MOST_RUNS, "count must be a whole number"
        )
        return _values(_SPACINGS[name](values[0], values[1], int(values[2])))
    return _checked(lambda u: function(u, *values))


def _values(spec: Any) -> list[Any]:
    if isinstance(spec, str | Mapping) or not hasattr(spec, "__len__") or not 0 < len(spec) <= MOST_RUNS:
        raise ValueError("give a list of values, or a distribution such as {uniform: [0, 1]}")
    return [plain_override(value) for value in spec]
