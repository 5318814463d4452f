import numpy as np
import pytest

torch = pytest.importorskip("torch")
from torch import nn  # noqa: E402

from seablocks.runner.training.export import export_network  # noqa: E402


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.cell = nn.GRUCell(3, 5)

    def forward(self, x, gain, memory):
        memory = self.cell(x, memory)
        return memory[:, :2] * gain, memory.sum(), memory


def test_common_layers_equal_torch(replayed, tmp_path):
    torch.manual_seed(0)
    model = nn.Sequential(
        *(nn.Conv1d(2, 4, 3, stride=2, padding=2, dilation=2), nn.BatchNorm1d(4), nn.ELU(), nn.Flatten()),
        *(nn.Linear(20, 30), nn.LayerNorm(30), nn.SiLU(), nn.Dropout(), nn.Linear(30, 30, bias=False), nn.ReLU6()),
        *(nn.Linear(30, 9), nn.GELU("tanh"), nn.Softplus(), nn.ReLU(), nn.Softmax(-1)),
    )
    inputs = 2 * torch.randn(12, 2, 10) + 1
    model(inputs)  # gives the batch norm statistics of its own
    export_network(model, (inputs[:1],), tmp_path / "model.safetensors")
    assert model.training
    diagram = replayed("Network", {"weights": tmp_path / "model.safetensors"}, **{"in": (1, inputs.flatten(1).numpy())})
    np.testing.assert_allclose(diagram.run()["it"].values, model.eval()(inputs).detach(), rtol=0, atol=1e-5)


def test_memory_is_carried_from_sample_to_sample_and_spared_by_nan(replayed, tmp_path):
    torch.manual_seed(0)
    model, inputs, gains, memory = Recurrent(), torch.randn(8, 1, 3), torch.randn(8, 2), torch.zeros(1, 5)
    export_network(model, (inputs[0], gains[0], memory), tmp_path / "model.safetensors")
    inputs[4, 0, 1], expected = torch.nan, np.full((8, 3), np.nan)
    with torch.no_grad():
        for row in (0, 1, 2, 3, 5, 6, 7):
            pair, total, memory = model(inputs[row], gains[row], memory)
            expected[row] = [*pair[0], total]
    ports = {"in1": (1, inputs[:, 0].numpy()), "in2": (1, gains.numpy())}
    result = replayed("Network", {"weights": tmp_path / "model.safetensors"}, **ports).run()
    np.testing.assert_allclose(result["it.out1"].values, expected[:, :2], atol=1e-5)
    np.testing.assert_allclose(result["it.out2"].values, expected[:, 2], atol=1e-5)


@pytest.mark.parametrize(("layer", "words"), [(nn.MaxPool2d(2), "max_pool2d"), (nn.Conv2d(1, 1, 2), "only Conv1d")])
def test_an_unsupported_layer_is_named_and_the_old_file_kept(write, layer, words):
    file = write("model.safetensors", "old")
    with pytest.raises(ValueError, match=words):
        export_network(layer, (torch.zeros(1, 1, 4, 4),), file)
    assert file.read_text() == "old"
