"""Rolling bearings: their dimensions, and the frequencies at which their defects strike."""

import math
import re
from typing import NamedTuple

INCH_MM = 25.4


class Geometry(NamedTuple):
    """A bearing's four dimensions."""

    elements: float
    element_diameter_mm: float
    pitch_diameter_mm: float
    contact_angle_deg: float = 0.0

    def fault_orders(self) -> dict[str, float]:
        """How often each defect strikes per turn of the shaft. A ball strikes both races in one spin."""
        ratio = self.element_diameter_mm / self.pitch_diameter_mm
        g = ratio * math.cos(math.radians(self.contact_angle_deg))
        return {
            "outer": self.elements * (1 - g) / 2,
            "inner": self.elements * (1 + g) / 2,
            "ball": (1 - g**2) / ratio,
            "cage": (1 - g) / 2,
        }


CATALOGUE = {
    "6203": Geometry(8, 0.2656 * INCH_MM, 1.122 * INCH_MM),
    "6205": Geometry(9, 0.3126 * INCH_MM, 1.537 * INCH_MM),
    "MFPT": Geometry(8, 0.235 * INCH_MM, 1.245 * INCH_MM),
    "UER204": Geometry(8, 7.92, 34.55),
}
FAULT_WORDS = {
    "outer": r"outer\w*|or|bpfo",
    "inner": r"inner\w*|ir|bpfi",
    "ball": r"ball\w*|roller\w*|b|bsf",
    "cage": r"cage\w*|ftf",
}


def catalogue_geometry(name: str) -> Geometry | None:
    """Look a bearing up. The maker, seals and clearance, as in `SKF 6205-2RS`, leave its dimensions alone."""
    return next(
        (size for key, size in CATALOGUE.items() if re.search(rf"(?<!\d){key}(?!\d)", name.upper())), None
    )


def fault_named_by(label: str) -> str | None:
    """The one defect that a label such as `inner07` or `OR_21` names, if any."""
    words = re.findall(r"[a-z]+", label.lower())
    named = [fault for fault, pattern in FAULT_WORDS.items() if any(re.fullmatch(pattern, w) for w in words)]
    return named[0] if len(named) == 1 else None
