"""Writes the networks as ONNX, in the plain form that both rten and wonnx compute correctly."""

import operator
import zlib

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, fx, nn
from torch.fx.experimental.optimization import fuse

from .setup import Setup
from .task import Task
from .tasks import EXTRACTOR, TASKS

# As crates/extract/src/known_answers.rs reads them.
ANSWERS, ANSWER_STRIDE = 256, 7919


def quantised(kernels: Tensor) -> tuple[Tensor, Tensor]:
    """Signed bytes, and each output channel's scale. The scales have few bits, so that multiplying
    is exact and quantising again changes nothing."""
    scales = (kernels.abs().flatten(1).amax(1) / 127 + 1e-20).bfloat16().float()
    steps = (kernels / scales.view(-1, 1, 1, 1)).round().clamp(-127, 127)
    return steps.to(torch.int8).contiguous(), scales


@torch.no_grad()
def shipped_form(task: Task) -> fx.GraphModule:
    """Folds batch normalisation, and rounds the kernels to bytes, which halves the download."""
    network = fuse(task.network.eval())
    assert isinstance(network, fx.GraphModule)
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d):
            steps, scales = quantised(layer.weight)
            layer.weight.data = steps * scales.view(-1, 1, 1, 1)
    return network


def to_onnx(network: fx.GraphModule, input_shape: tuple[int, ...]) -> onnx.ModelProto:
    *_, last, _ = network.graph.nodes
    nodes, weights = [], []

    def name_of(node: fx.Node) -> str:
        return "input" if node.op == "placeholder" else "output" if node is last else node.name

    def constant(name: str, values: Tensor) -> str:
        weights.append(numpy_helper.from_array(values.detach().numpy(), name))
        return name

    for node in network.graph.nodes:
        if node.op in ("placeholder", "output"):
            continue
        inputs, outputs = [name_of(source) for source in node.all_input_nodes], [name_of(node)]
        match network.get_submodule(node.target) if node.op == "call_module" else node.target:
            case nn.Conv2d(weight=weight, bias=Tensor() as bias) as conv:
                steps, scales = quantised(weight)
                parts = {"steps": steps, "scales": scales, "zeros": torch.zeros_like(scales).char()}
                stored = [constant(f"{node.name}.{part}", values) for part, values in parts.items()]
                inputs += [f"{node.name}.w", constant(f"{node.name}.b", bias)]
                nodes.append(helper.make_node("DequantizeLinear", stored, [inputs[1]], axis=0))
                made = helper.make_node(
                    "Conv",
                    inputs,
                    outputs,
                    kernel_shape=conv.kernel_size,
                    strides=conv.stride,
                    pads=[int(pad) for pad in conv.padding] * 2,
                )
            case nn.Upsample():
                inputs += [
                    constant(f"{node.name}.roi", torch.tensor([0.0] * 4 + [1.0] * 4)),
                    constant(f"{node.name}.scales", torch.tensor([1.0, 1.0, 2.0, 2.0])),
                ]
                made = helper.make_node(
                    "Resize",
                    inputs,
                    outputs,
                    mode="nearest",
                    coordinate_transformation_mode="asymmetric",
                    nearest_mode="floor",
                )
            case nn.ReLU():
                made = helper.make_node("Relu", inputs, outputs)
            case nn.AdaptiveAvgPool2d():
                made = helper.make_node("GlobalAveragePool", inputs, outputs)
            case operator.add:
                made = helper.make_node("Add", inputs, outputs)
            case other:
                raise ValueError(f"{other} has no ONNX form that wonnx is known to get right")
        made.name = node.name
        nodes.append(made)

    shapes = {"input": (1, *input_shape), "output": network(probe(input_shape)).shape}
    ends = [[helper.make_tensor_value_info(n, TensorProto.FLOAT, s)] for n, s in shapes.items()]
    graph = helper.make_graph(nodes, "hoverprint", ends[0], ends[1], weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)
    return onnx.shape_inference.infer_shapes(model, strict_mode=True)


def probe(input_shape: tuple[int, ...]) -> Tensor:
    indices = torch.arange(int(np.prod(input_shape)))
    return ((indices * 131 % 251) / 125 - 1).view(1, *input_shape)


@torch.no_grad()
def known_answers(network: nn.Module, input_shape: tuple[int, ...]) -> Tensor:
    output = network(probe(input_shape)).flatten()
    return output[torch.arange(ANSWERS) * ANSWER_STRIDE % len(output)]


def export(setup: Setup) -> None:
    """Exports each network's latest run. One that has no run keeps its weights."""
    answers, files = [], {}
    for name, make_task in TASKS.items():
        task = make_task()
        run, checkpoint = setup.runs / f"{name}.pt", setup.checkpoints / f"{name}.pt"
        if run.exists():
            average = torch.load(run, "cpu")["average"]
            weights = [(key, average[key]) for key in task.state_dict()]
            torch.save({k: v.half() if v.dim() == 4 else v for k, v in weights}, checkpoint)
        task.load_state_dict(torch.load(checkpoint))
        network = shipped_form(task)
        files[name] = to_onnx(network, task.input_shape).SerializeToString()
        (setup.models / f"{name}.onnx").write_bytes(files[name])
        if name in EXTRACTOR:
            answers.append(known_answers(network, task.input_shape))
    (setup.models / "known-answers.bin").write_bytes(
        torch.cat(answers).numpy().astype("<f4").tobytes()
    )
    space = zlib.crc32(files["describer"] + files["embedder"]) or 1
    (setup.models / "descriptor-space.bin").write_bytes(space.to_bytes(4, "little"))
