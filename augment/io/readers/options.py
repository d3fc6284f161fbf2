"""What the user says about how files are to be read."""

from collections.abc import Sequence
from dataclasses import dataclass

from augment.core.errors import InputError
from augment.data.context import Label
from augment.data.validation import MIN_LENGTH
from augment.data.windows import Candidates, Windows

ROWS = ("samples", "windows", "channels")


@dataclass(frozen=True, kw_only=True)
class Options:
    """See `augment.load`."""

    window: int | None = None
    hop: int | None = None
    rate: float | None = None
    rpm: float | None = None
    channels: list[str] | None = None
    bearing: str | None = None
    healthy_label: Label | None = None
    kind: str | None = None
    label_level: int | None = None
    label_column: str | None = None
    value_column: str | int | None = None
    remaining_life: bool = False
    life_cap: float | None = None
    time_column: str | None = None
    run_column: str | None = None
    rows: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    model_window: tuple[int, float | None] | None = None  # a length and a rate, whose duration to match
    expected_channels: Sequence[str] | None = None  # a model's, which are chosen if a file has them all
    kind_of_set: type[Windows] = Windows

    def __post_init__(self) -> None:
        if (self.window is not None and self.window < MIN_LENGTH) or (self.hop is not None and self.hop < 1):
            raise InputError(f"--window must be {MIN_LENGTH} samples or more, and --hop 1 or more")
        if self.label_level is not None and self.label_level < 1:
            raise InputError("--label-level counts folders from 1")
        if self.rows not in (None, *ROWS):
            raise InputError(f"--rows is one of {', '.join(ROWS)}, not '{self.rows}'")
        if self.remaining_life and self.value_column is not None:
            raise InputError("--value-column and --remaining-life each give the value; leave one out")
        if self.life_cap is not None and not (self.remaining_life and self.life_cap > 0):
            raise InputError("--life-cap must be above 0, and goes with --remaining-life")

    def window_at(self, rate: float | None) -> int | None:
        """The samples in a window, if the user or a model has set them."""
        if self.window or not self.model_window:
            return self.window
        length, own = self.model_window
        return max(round(length * rate / own), MIN_LENGTH) if rate and own else length

    @property
    def keeps_missing(self) -> bool:
        return self.kind_of_set is Candidates

    @property
    def wants_values(self) -> bool:
        return self.remaining_life or self.value_column is not None
