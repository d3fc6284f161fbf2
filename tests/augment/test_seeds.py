from dataclasses import replace

import numpy as np
import pytest
import torch

from augment import Detector, Diagnoser, SoftSensor
from augment.models.detection.methods import DETECTORS
from augment.models.diagnosis.methods import DIAGNOSERS
from augment.models.regression.methods import REGRESSORS
from tests.machines import plant


def diagnosis(method):
    model = Diagnoser(method=method, generator=None, steps=4)
    return model.fit(plant(), target=plant(seed=1), labelled_target=plant(2, seed=2)).predict_proba(
        plant(seed=3)
    )


def detection(method):
    return Detector(method=method, steps=4).fit(plant(20)).score_samples(plant(seed=3))


def regression(method):
    data = replace(plant(), y=None, value=plant().X[:, 0, -1])
    return SoftSensor(method=method, steps=4).fit(data, target=data, labelled_target=data[::2]).predict(data)


@pytest.mark.parametrize(
    ("answer", "method"),
    [
        *(
            (diagnosis, name) for name in DIAGNOSERS if name not in ("lines", "matching")
        ),  # They need a bearing.
        *((detection, name) for name in DETECTORS),
        *((regression, name) for name in REGRESSORS),
    ],
)
def test_the_seed_alone_decides_the_answer(answer, method):
    answers = []
    for elsewhere in (1, 2):
        torch.manual_seed(elsewhere)
        answers.append(answer(method))
    np.testing.assert_array_equal(*answers)
