import numpy as np
import torch

from seablocks.blocks.controllers.nnpid import NNPID


def test_with_no_learning_it_is_a_pid(respond):
    gains, inputs = {"kp": 2, "ki": 4, "kd": 0.2}, {"setpoint": "[1, 2]", "measurement": "sin(3 * t)"}
    expected = respond({"type": "PID"} | gains, **inputs)
    np.testing.assert_allclose(respond({"type": "NNPID", "learning_rate": 0} | gains, **inputs), expected, atol=1e-9)


def test_an_error_that_lasts_raises_the_gain_but_only_within_its_spread(respond):
    out = respond(
        {"type": "NNPID", "kp": 2, "ki": 0, "spread": 0.5, "learning_rate": 5}, setpoint="1", measurement="0", stop=20
    )
    assert out[0] == 2
    assert 2.95 < out[-1] <= out.max() < 3


def test_a_step_of_learning_follows_the_gradient():
    block, random = NNPID(learning_rate=2, forgetting_time=1e300), np.random.default_rng(0)
    hidden, outer = (torch.tensor(random.normal(size=shape), requires_grad=True) for shape in ((5, 3), (3, 6)))
    state = block.initial_state()._replace(hidden=hidden.tolist(), outer=outer.tolist())
    state = state._replace(memory=state.memory._replace(measurement=-0.45, weight=1.0))
    error, rate, one = 0.4, -0.5, torch.ones(1, dtype=torch.float64)
    y = torch.tanh(outer @ torch.cat([torch.tanh(hidden @ (one * torch.tensor([error, rate, 1]))), one]))
    (error * (y[0] * error + y[1] * error + y[2] * rate)).backward()
    after = block.update(state, error, 0.0, 0.1)
    for learnt, before in ((after.hidden, hidden), (after.outer, outer)):
        np.testing.assert_allclose(learnt, (before + 0.2 * before.grad).tolist(), atol=1e-7)
