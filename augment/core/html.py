"""Fill a package's `page.html`. Pages need no network and no scripts, and the user's text stays text."""

import base64
import math
from typing import Any

import jinja2
import numpy as np


def render_page(package: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name, "") for name in (package, "augment.core")]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"png": _data_address, "number": _number}
    return environment.get_template("page.html").render(**values)


def _data_address(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def _number(value: float) -> str:
    return (
        np.format_float_positional(round(value, 4) + 0.0, 3, fractional=False, trim="-")
        if math.isfinite(value)
        else ""
    )
