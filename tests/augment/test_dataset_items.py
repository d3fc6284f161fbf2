"""Items that are dicts or longer tuples, and a run under Lightning."""

import subprocess
import sys
from collections import namedtuple

import numpy as np
import pytest
import torch
from torch.utils.data import DataLoader

import augment

Item = namedtuple("Item", "level label window")
LEVELS, LABELS = 10.0 * np.arange(18), [0] * 12 + [1] * 6
TWO_RANKS = """
import lightning, torch, augment

class Reader(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer, self.seen = torch.nn.Linear(60, 1), []

    def training_step(self, batch):
        self.seen.append(batch["window"])
        return self.layer(batch["window"].float()).square().mean()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0)

    def on_train_end(self):
        torch.save(torch.cat(self.seen), f"rank{self.global_rank}.pt")

if __name__ == "__main__":
    data = augment.examples.pump(healthy=10)
    items = [{"window": X.copy(), "label": str(y)} for X, y in zip(data.X, data.y)]
    dataset = augment.AugmentedDataset(items, window_key="window", label_key="label", per_class=20)
    trainer = lightning.Trainer(accelerator="cpu", devices=2, strategy="ddp_spawn", max_epochs=2, barebones=True)
    trainer.fit(Reader(), torch.utils.data.DataLoader(dataset, 8))
"""


@pytest.mark.parametrize(
    ("form", "keys"),
    [(Item._asdict, ("window", "label", "level")), (tuple, (2, 1, 0)), (Item._make, (2, 1, 0))],
    ids=["dict", "tuple", "named tuple"],
)
def test_a_synthetic_item_has_the_form_of_the_real_ones_and_its_parents_other_fields(form, keys, rng):
    items = [
        form(Item(level, y, level + rng.normal(size=(2, 20))))
        for level, y in zip(LEVELS, LABELS, strict=True)
    ]
    dataset = augment.AugmentedDataset(
        items, window_key=keys[0], label_key=keys[1], method="noise", per_class=20
    )
    assert type(dataset[-1]) is type(items[0])
    batch = next(iter(DataLoader(dataset, len(dataset))))
    windows, labels, levels = (batch[key] for key in keys)
    assert labels.bincount().tolist() == [20, 20]
    np.testing.assert_allclose(windows.mean((1, 2)), levels, atol=1)


def test_a_dict_needs_its_keys_named():
    with pytest.raises(augment.InputError, match=r"\['x', 'y'\].*window_key and label_key"):
        augment.AugmentedDataset([{"x": np.zeros(8), "y": 0}])


def test_lightnings_ranks_and_epochs_repeat_no_synthetic_window(tmp_path):
    pytest.importorskip("lightning")
    (tmp_path / "train.py").write_text(TWO_RANKS)
    subprocess.run([sys.executable, "train.py"], cwd=tmp_path, check=True)
    seen = torch.cat([torch.load(tmp_path / f"rank{rank}.pt") for rank in range(2)])
    real, synthetic = 25, 55
    assert len(seen) == 2 * (real + synthetic)
    assert len(seen.unique(dim=0)) == real + 2 * synthetic
