import pytest

torch = pytest.importorskip("torch")

from seablocks.runner.training.export import export_network  # noqa: E402


def test_exporting_leaves_a_frozen_layer_frozen_and_the_rest_training(tmp_path):
    model = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.BatchNorm1d(2).eval())
    export_network(model, (torch.zeros(1, 2),), tmp_path / "model.safetensors")
    assert [part.training for part in model.modules()] == [True, True, False]
