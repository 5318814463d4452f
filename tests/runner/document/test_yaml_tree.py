import pytest

from seablocks.runner import DiagramError, load


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("model.slx", b"PK\x03\x04\x14\x00\x08\x00\xe9", "a Simulink model"),
        ("model.mdl", b"Model {\n  Name x\n}", "a Simulink model"),
        ("00000001.BIN", b"\xa3\x95\x80\x80YFMT\x00BBnNZ\x00", "binary file.*Replay"),
        ("large.ulg", b"ULog\x01\x125\x00" * 3_000_000, "binary file"),
        ("wide.yaml", "time: {step: 1}".encode("utf-16"), "Save it as UTF-8"),
        ("latin.yaml", "title: Größe".encode("latin-1"), "Save it as UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_yaml_text_is_called_what_it_is(name, content, words, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DiagramError, match=words):
        load(tmp_path / name)
