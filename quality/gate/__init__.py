"""The gate: fitted on real windows, it says which candidates could pass for real, and why others cannot."""

from augment.quality.gate.gate import Gate, Verdicts

__all__ = ["Gate", "Verdicts"]
