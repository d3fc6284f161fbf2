"""Generate, vet, simulate and inspect, and the same in a training loop."""
