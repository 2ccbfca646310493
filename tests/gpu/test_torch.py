"""gocuda.array_block with a PyTorch model."""

import contextlib
import copy

import numpy as np
import pytest
import torch
from gnuradio import gocuda

from harness import Graph, Tolerance, assert_close, noise

LAYERS = Tolerance(rtol=1e-5, why="two float32 matrix products, against float64")


def by_interface(array):
    return torch.as_tensor(array, device="cuda")


class Classifier(gocuda.array_block):
    def __init__(self, model, take, stream):
        super().__init__([(complex, 32)], [(float, 4)])
        self.model, self.take, self.stream = model, take, stream

    @torch.no_grad()
    def work(self, inputs, outputs):
        with contextlib.nullcontext() if self.stream is None else torch.cuda.stream(self.stream):
            x, y = self.take(inputs[0]), self.take(outputs[0])
            y.copy_(self.model(torch.view_as_real(x).flatten(1)))


@pytest.mark.parametrize("take", [torch.from_dlpack, by_interface], ids=["dlpack", "interface"])
@pytest.mark.parametrize("own_stream", [False, True])
def test_a_model_between_twins(take, own_stream):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(64, 48), torch.nn.Tanh(), torch.nn.Linear(48, 4)).requires_grad_(False)
    block = Classifier(copy.deepcopy(model).cuda(), take, torch.cuda.Stream() if own_stream else None)
    torch.cuda.synchronize()
    graph, samples = Graph(), noise(32 * 20_011)
    row = gocuda.conjugate_cc(), gocuda.stream_to_vector(8, 32), block, gocuda.multiply_const_ff(2, 4)
    scores = graph.capture(graph.feed(samples), *row, dtype=np.float32)
    graph.run()
    features = torch.from_numpy(samples.conj().view(np.float32).reshape(-1, 64)).double()
    assert_close(scores.samples, 2 * model.double()(features).numpy(), LAYERS)
    assert (graph.counted("bytes_up"), graph.counted("bytes_down")) == (samples.nbytes, scores.samples.nbytes)
