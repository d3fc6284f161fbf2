"""`Assessment`: a model's verdicts on some data, by window, by recording and by event."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from augment.core.files import PathLike, replacing
from augment.models.monitoring.timeline import on_clock, unit_of
from augment.models.monitoring.verdicts import Verdicts

EVENT_COLUMNS = ["timeline", "label", "start", "end", "ongoing", "windows", "strength", "reason"]


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """What `Diagnoser.assess` and `Detector.assess` give. docs/predict.md describes the tables.

    Attributes
    ----------
    windows
        A row per window.
    recordings
        A row per recording.
    events
        A row per episode.
    notes
        Why some windows have no verdict, and the scores if the data has labels.

    Examples
    --------
    >>> import augment
    >>> data = augment.examples.pump(healthy=20)
    >>> found = augment.Diagnoser(method="features", generator=None).fit(data).assess(data)
    >>> len(found.windows) == len(data)
    True
    """

    windows: pd.DataFrame
    recordings: pd.DataFrame
    notes: list[str]
    verdicts: Verdicts = field(repr=False)

    @cached_property
    def events(self) -> pd.DataFrame:
        verdicts = self.verdicts
        table = pd.DataFrame(verdicts.events, columns=EVENT_COLUMNS)
        if unit_of(verdicts.data) == "date":
            table = table.assign(
                **{n: on_clock(verdicts.data, table[n].to_numpy(float)) for n in ("start", "end")}
            )
        if "channel" in self.windows:
            leading = (self.windows.channel.iloc[event["rows"]].mode() for event in verdicts.events)
            table["channel"] = [next(iter(own), "") for own in leading]
        return table

    def save_report(self, path: PathLike) -> None:
        """Write one HTML page that works offline: what is wrong, since when and how sure, and the evidence."""
        from augment.models.monitoring.page import render

        with replacing(path) as file:
            file.write(render(self.verdicts, self.windows, self.notes).encode())
