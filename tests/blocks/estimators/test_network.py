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


class Typed(nn.Module):
    def forward(self, x):
        alarms = (x > 0.5).float() + (x > 1).to(x.dtype)
        flags = torch.full_like(x, 3, dtype=torch.bool)
        whole = x.sum(-1, dtype=torch.int64) + torch.full_like(x, 2.7, dtype=torch.int64)
        return torch.cat([alarms, (3 * x).long() * x, whole, ((x > 0) + (x > 1)) * x, flags * x, x.bool() * x], -1)


def test_types_mean_what_they_do_in_torch(replayed, tmp_path):
    inputs = torch.tensor([[0.7, 1.8, -1.6], [0.0, -0.9, 2.9]], dtype=torch.float64)
    export_network(Typed(), (inputs[0],), tmp_path / "model.safetensors")
    diagram = replayed("Network", {"weights": tmp_path / "model.safetensors"}, **{"in": (1, inputs.numpy())})
    np.testing.assert_allclose(diagram.run()["it"].values, [Typed()(row) for row in inputs], rtol=1e-14)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_narrow_weights_keep_their_values(dtype, replayed, tmp_path):
    torch.manual_seed(0)
    model, inputs = nn.Linear(3, 2).to(dtype), torch.randn(4, 3, dtype=torch.float64)
    export_network(model, (inputs[0].to(dtype),), tmp_path / "model.safetensors")
    diagram = replayed("Network", {"weights": tmp_path / "model.safetensors"}, **{"in": (1, inputs.numpy())})
    np.testing.assert_allclose(diagram.run()["it"].values, model.double()(inputs).detach(), rtol=1e-12)
