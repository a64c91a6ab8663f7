import numpy as np
import onnx
import pytest
import torch

from training.export import ANSWERS, known_answers, shipped_form, to_onnx
from training.setup import SHIPPED, Setup
from training.tasks import EXTRACTOR, TASKS


def shipped_task(name):
    task = TASKS[name]()
    task.load_state_dict(torch.load(Setup().checkpoints / f"{name}.pt"))
    return task


@pytest.mark.parametrize("name", EXTRACTOR)
def test_the_known_answers_are_pytorchs(name):
    task = shipped_task(name)
    stored = np.fromfile(SHIPPED / "known-answers.bin", "<f4").reshape(-1, ANSWERS)
    computed = known_answers(shipped_form(task), task.input_shape)
    np.testing.assert_allclose(computed, stored[list(EXTRACTOR).index(name)], rtol=2e-3, atol=2e-3)


@pytest.mark.parametrize("name", TASKS)
def test_the_shipped_file_is_the_checkpoints_export(name):
    task = shipped_task(name)
    exported = to_onnx(shipped_form(task), task.input_shape).graph
    shipped = onnx.load(SHIPPED / f"{name}.onnx").graph
    assert list(exported.node) == list(shipped.node)
    for new, old in zip(exported.initializer, shipped.initializer, strict=True):
        arrays = [onnx.numpy_helper.to_array(tensor) for tensor in (new, old)]
        np.testing.assert_allclose(*arrays, rtol=1e-2, atol=1 if new.dims[1:] else 1e-5)


def test_an_operator_that_wonnx_gets_wrong_is_refused():
    network = torch.fx.symbolic_trace(torch.nn.Sequential(torch.nn.Softmax(1)))
    with pytest.raises(ValueError, match="Softmax"):
        to_onnx(network, (4, 2, 2))
