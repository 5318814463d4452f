"""What a real Jupyter kernel sends for each kind of object."""

import base64
import io
import os
from xml.etree import ElementTree

import pytest
from matplotlib.image import imread

manager = pytest.importorskip("jupyter_client.manager")

DIAGRAM = """
    title: <b>Lag & co</b>
    time: {step: 0.1, stop: 2}
    parameters: {k: 3}
    blocks: {u: {type: Constant, value: k}, lag: {type: TransferFunction, num: 1, den: [2, 1]}}
    connections: [u -> lag]
    report: {level: u}
"""


@pytest.fixture
def cell(write, tmp_path):
    write("lag.yaml", DIAGRAM)
    folders = {"IPYTHONDIR": str(tmp_path), "JUPYTER_RUNTIME_DIR": str(tmp_path)}
    kernel, client = manager.start_new_kernel(cwd=str(tmp_path), env=os.environ | folders)

    def cell(code):
        messages = []
        reply = client.execute_interactive(code, output_hook=messages.append, timeout=120)
        assert reply["content"]["status"] == "ok", reply["content"]
        assert not [each for each in messages if each["msg_type"] == "error"]
        (shown,) = [each["content"]["data"] for each in messages if "data" in each["content"]]
        return shown

    yield cell
    client.stop_channels()
    kernel.shutdown_kernel(now=True)


def texts(markup):
    return [text.strip() for text in ElementTree.fromstring(markup).itertext()]


def test_everything_displays(cell):
    picture = cell("from seablocks.runner import load; diagram = load('lag.yaml'); diagram")
    assert {"lag", "2 s + 1"} <= set(texts(picture["image/svg+xml"]))
    result = texts(f"<div>{cell('result = diagram.run(); result')['text/html']}</div>")
    assert result[0] == "<b>Lag & co</b>: ok at 2 s" and result[-2:] == ["level", "3"]
    study = cell("study = diagram.batch(vary={'k': [1, 7]}, workers=1); study")
    assert texts(study["text/html"])[-4:] == ["1", "ok", "7", "7"]
    assert cell("study.summary()")["text/plain"].splitlines()[:2] == ["<b>Lag & co</b>: 2 runs, 0 failed", ""]
    for code in ("result.plot()", "study.plot()", "diagram.draw()", "diagram.linearize('u', 'lag')"):
        assert imread(io.BytesIO(base64.b64decode(cell(code)["image/png"]))).std() > 0.02, code
    assert cell("result.plot(signals='u').axes[0].get_title('left')")["text/plain"] == "'u'"
