"""The sections of a training recipe that describe the network and how it is fitted."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from ...blocks.parameters import Probability

if TYPE_CHECKING:
    from .networks.base import Scales, VelocityNetwork


class RecipeSection(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class BeamsNetDesign(RecipeSection):
    type: Literal["BeamsNet"]
    version: Literal[1, 2]
    past_pings: PositiveInt = 7
    layers: list[PositiveInt] = Field([32, 16], min_length=1)

    def imu_window(self, samples_per_ping: int) -> tuple[int, int]:
        """How many of the latest IMU samples the network is shown, and in how many averaged bins."""
        return (samples_per_ping, samples_per_ping) if self.uses_imu else (0, 0)

    @property
    def uses_imu(self) -> bool:
        return self.version == 1

    def build(self, scales: "Scales", imu_bins: int) -> "VelocityNetwork":
        from .networks.beamsnet import BeamsNet

        return BeamsNet(scales, imu_bins, self.past_pings, self.layers)


class SNMNNDesign(RecipeSection):
    type: Literal["SNMNN"]
    version: Literal[1, 2]
    lipschitz: PositiveFloat = 1.2

    def imu_window(self, samples_per_ping: int) -> tuple[int, int]:
        return (1, 1) if self.uses_imu else (0, 0)

    @property
    def uses_imu(self) -> bool:
        return self.version == 1

    def build(self, scales: "Scales", imu_bins: int) -> "VelocityNetwork":
        from .networks.snmnn import SNMNN

        past_pings, hidden = (0, 50) if self.version == 1 else (3, 60)
        return SNMNN(scales, imu_bins, past_pings, hidden, self.lipschitz)


class VelocityNetDesign(RecipeSection):
    type: Literal["VelocityNet"]
    imu: bool = True
    hidden: PositiveInt = 48
    imu_bins: PositiveInt = 2
    agility: PositiveFloat = 0.03  # the scale of the level's drift in a second, as a share of the velocity's spread
    smoothing: float = 2.5  # training starts from a mean of 1 + exp(smoothing) pings
    fallback_steps: NonNegativeInt = 4000  # batches on which the fallback is trained; 0 leaves it out

    def imu_window(self, samples_per_ping: int) -> tuple[int, int]:
        bins = min(self.imu_bins, samples_per_ping)
        return (samples_per_ping - samples_per_ping % bins, bins) if self.uses_imu else (0, 0)

    @property
    def uses_imu(self) -> bool:
        return self.imu

    def build(self, scales: "Scales", imu_bins: int) -> "VelocityNetwork":
        from .networks.velocitynet import VelocityNet

        return VelocityNet(scales, imu_bins, self.hidden, self.agility, self.smoothing)


Design = Annotated[BeamsNetDesign | SNMNNDesign | VelocityNetDesign, Field(discriminator="type")]


class Schedule(RecipeSection):
    """An epoch draws as many pings as the data holds, in batches of `windows` runs of `pings` pings."""

    epochs: PositiveInt
    windows: PositiveInt = 32
    pings: int = Field(120, ge=2)
    optimizer: Literal["adam", "sgd"] = "adam"
    learning_rate: PositiveFloat = 0.01
    memory_learning_rate: PositiveFloat | None = None
    decay: Literal["none", "one_cycle"] | PositiveInt = "none"  # a number: a tenth of the rate after that epoch
    weight_decay: NonNegativeFloat = 0
    gradient_limit: PositiveFloat | None = None
    loss: Literal["squared", "distance"] = "squared"


class Augmentation(RecipeSection):
    """Changes drawn anew for each training window. The sizes are standard deviations."""

    mirror: bool = False  # swap port and starboard in half of the windows
    pace: NonNegativeFloat = 0  # of the logarithm of the playback speed
    amplitude: NonNegativeFloat = 0  # of the logarithm of a factor on each axis's excursions
    offset: tuple[NonNegativeFloat, NonNegativeFloat, NonNegativeFloat] = (0, 0, 0)  # m/s, fixed in the body
    current: NonNegativeFloat = 0  # m/s, fixed in the world
    accel_bias: tuple[NonNegativeFloat, NonNegativeFloat, NonNegativeFloat] = (0, 0, 0)
    noise_factor: Annotated[float, Field(ge=1)] = 1  # the beam noise is up to this many times larger
    lost_beams: Probability = 0  # of each beam, in a quarter of the windows
    outages: Probability = 0  # of a window losing every beam for up to a third of its length
    outliers: Probability = 0  # of each beam, in a quarter of the windows
