"""Rolling bearings: their dimensions, and their fault frequencies."""

import math
import re
from typing import NamedTuple

from augment.core.errors import InputError

INCH_MM = 25.4
MIN_ELEMENTS = 3
DIMENSIONS_HELP = (
    "elements,diameter,pitch diameter,contact angle, such as 9,7.94,39.04,0 or 9,0.3126in,1.537in,0"
)


class Geometry(NamedTuple):
    """A bearing's four dimensions."""

    elements: float
    element_diameter_mm: float
    pitch_diameter_mm: float
    contact_angle_deg: float = 0.0

    def fault_orders(self) -> dict[str, float]:
        """BPFO, BPFI, twice BSF and FTF, in shaft orders. A ball strikes both races in one spin."""
        ratio = self.element_diameter_mm / self.pitch_diameter_mm
        g = ratio * math.cos(math.radians(self.contact_angle_deg))
        return {
            "outer": self.elements * (1 - g) / 2,
            "inner": self.elements * (1 + g) / 2,
            "ball": (1 - g**2) / ratio,
            "cage": (1 - g) / 2,
        }

    def checked(self) -> Geometry:
        """These dimensions, if a bearing can have them."""
        count, diameter, pitch, angle = self
        if not (count >= MIN_ELEMENTS and float(count).is_integer()):
            raise InputError(
                f"a bearing cannot have {count:g} elements; give a whole number of {MIN_ELEMENTS} or more"
            )
        if not 0 < diameter < pitch < math.inf:
            raise InputError(
                f"an element diameter of {diameter:g} mm is impossible; it must be above 0 and below the pitch "
                f"diameter, here {pitch:g} mm, which comes after it"
            )
        if count > (most := math.floor(math.pi / math.asin(diameter / pitch) + 1e-9)):
            raise InputError(
                f"{count:g} elements of {diameter:g} mm do not fit on a pitch diameter of {pitch:g} mm; "
                f"at most {most} do"
            )
        if not 0 <= angle <= 90:
            raise InputError(f"a contact angle of {angle:g} degrees is impossible; give one from 0 to 90")
        return self


CATALOGUE = {
    "6203": Geometry(8, 0.2656 * INCH_MM, 1.122 * INCH_MM),
    "6205": Geometry(9, 0.3126 * INCH_MM, 1.537 * INCH_MM),
    "MFPT": Geometry(8, 0.235 * INCH_MM, 1.245 * INCH_MM),
    "UER204": Geometry(8, 7.92, 34.55),
}
BEARING_HELP = f"one of {', '.join(CATALOGUE)}, or {DIMENSIONS_HELP}"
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


def stated_geometry(text: str) -> Geometry | None:
    """Read a bearing's dimensions, or return None if the text is a name.

    Diameters are in mm unless marked `in`; a unit on only one of them holds for both. The angle may be left out.

    >>> stated_geometry("8,0.25in,1.25in")
    Geometry(elements=8.0, element_diameter_mm=6.35, pitch_diameter_mm=31.75, contact_angle_deg=0.0)
    """
    if not re.match(r"\s*-?[\d.]+\s*[,;x]\s*-?[\d.]", text.lower()):
        return None
    number, unit, gap = r"(-?(?:\d+\.?\d*|\.\d+))\s*", r'(mm|in|inch|inches|")?', r"\s*[,;x]\s*"
    pattern = rf"{number}{gap}{number}{unit}{gap}{number}{unit}(?:{gap}{number}(?:deg|°)?\s*{unit})?"
    if not (found := re.fullmatch(pattern, text.strip().lower())):
        raise InputError(f"the bearing '{text}' cannot be read; write {DIMENSIONS_HELP}")
    count, diameter, first, pitch, second, angle, last = found.groups()
    usual = first or second or last or "mm"
    sizes = (
        float(size) * (1 if (own or usual) == "mm" else INCH_MM)
        for size, own in ((diameter, first), (pitch, second))
    )
    return Geometry(float(count), next(sizes), next(sizes), float(angle or 0)).checked()


def fault_named_by(label: str) -> str | None:
    """The one defect that a label such as `inner07` or `OR_21` names, if any."""
    words = re.findall(r"[a-z]+", label.lower())
    named = [fault for fault, pattern in FAULT_WORDS.items() if any(re.fullmatch(pattern, w) for w in words)]
    return named[0] if len(named) == 1 else None
