import pytest

from seablocks.blocks.logs import LogError
from seablocks.runner.studies.case_table import read_table


@pytest.fixture
def read(tmp_path):
    def read(text, known=()):
        (tmp_path / "cases.csv").write_bytes(text.encode())
        return read_table(tmp_path / "cases.csv", known).columns

    return read


@pytest.mark.parametrize(
    "text",
    [
        "Kp,controller\n1.5,pid.yaml\n20 * deg,flou é\n-3,7\n",
        "\ufeff Kp ; controller ;\r\n1,5; pid.yaml;\r\n;;\r\n20 * deg;flou é;\r\n-3;7;\r\n",
        "Cases\nKp\tcontroller\n1.5\tpid.yaml\n20 * deg\tflou é\n-3e0\t7",
        "Cases, second try\n\nKp,controller\n1.5,pid.yaml\n20 * deg,flou é\n-3,7\n",
        "Cases,,\n,Kp,controller\n,1.5,pid.yaml\n,20 * deg,flou é\n,-3,7\n",
    ],
)
def test_cells_are_numbers_or_text(read, text):
    assert read(text) == {"Kp": [1.5, "20 * deg", -3.0], "controller": ["pid.yaml", "flou é", 7.0]}


@pytest.mark.parametrize(
    "text",
    [
        "Kp,ROV.Mass,wrap\n1,2,TRUE\n3,4,false\n",
        "kp [N/m],rov.mass (kg),wrap [-]\n1,2,true\n3,4,false\n",
        "kp,rov.mass,wrap\nN s/m,kg,-\n1,2,true\n3,4,false\n",
        ",kp,rov.mass,wrap\n0,1,2,True\n1,3,4,False\n",
        "Case,kp,rov.mass,wrap,Remarks\nA,1,2,true,as built\nB,3,4,false,\n",
        "kp,rov.mass,wrap,Remarks\n1,2,true,as built\n3,4,false\n",
        "Gains,Vehicle,Flags\nkp,rov.mass,wrap\n1,2,true\n3,4,false\n",
    ],
)
def test_columns_take_the_names_that_are_known(read, text):
    assert read(text, ["kp", "rov.mass", "wrap"]) == {"kp": [1, 3], "rov.mass": [2, 4], "wrap": [True, False]}


def test_a_first_case_of_expressions_is_not_a_row_of_units(read):
    assert read("a,b\nk0 * 2,10 * deg\n3,4\n") == {"a": ["k0 * 2", 3], "b": ["10 * deg", 4]}
    assert read("a,b\nH/2,1\n2,3\n") == {"a": ["H/2", 2], "b": [1, 3]}
    assert read("a\n-m\n2\n") == {"a": ["-m", 2]}
    assert read("a,b\n1,Gain\n2,Sum\n")["b"] == ["Gain", "Sum"]
    with pytest.raises(LogError, match=":2: this row may be units or a case"):
        read("mass\nm\n2\n", ["mass", "m"])
    assert read("a,b\n2*m,m\n3,4\n") == {"a": ["2*m", 3], "b": ["m", 4]}


def test_fractions_and_brackets_stay_expressions(read):
    assert read("a\n1/2\n(1 + 2)\n1 / 2 / 10\n") == {"a": ["1/2", "(1 + 2)", "1 / 2 / 10"]}


def test_tables_of_one_column_or_only_text(read):
    assert read("max depth\n1\n2\n") == {"max depth": [1, 2]}
    assert read("a,b\n\nx,y\nz,w\n") == {"a": ["x", "z"], "b": ["y", "w"]}


def test_empty_rows_do_not_turn_a_case_into_the_header(read):
    assert read("a,b\n\nx,y\n\nz,1\n") == {"a": ["x", "z"], "b": ["y", 1]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kp,ki\n1,2\n\n3,\n", ":4: the empty cell in column 'ki' needs a value"),
        ("name,notes\na,b\n", ":1: no column holds a parameter"),
        ("kp\n1\n(4)\n", r":3: '\(4\)' in column 'kp' may be a spreadsheet's negative"),
        ("kp;ki\n(1.250,50);1\n", ":2: .* negative number"),
        ("kp\n1\n1/2/2024\n", ":3: .* looks like a date"),
        ("kp\n2024-11-12\n", ":2: .* looks like a date"),
        ("case,kp\nA,1\nB,2\nTotal,3\n", ":4: this row holds totals"),
        ("1,2\n3,4\n", ":1: column 1 has no name"),
        ("kp,kp\n1,2\n", ":1: column 2 repeats"),
        (",kp\n0.5,2\n", ":1: column 1 has no name"),
        ("angle,L\ndeg,m\n10,1\n", r":1: 'angle \[deg\]' is not in SI units"),
        ("L [mm]\n10\n", ":1: .* is not in SI units"),
        ("mass [1000 kg]\n2\n", ":1: .* is not in SI units"),
        ("kp,,ki\n0,1,2\n", ":1: column 2 has no name"),
        ("kp,ki\n1,2,5\n3,4,5\n", ":2: this row has 3 cells"),
        ("kp;ki\n1,200;2\n", ":2: '1,200' in column 'kp' is ambiguous"),
    ],
)
def test_mistakes(read, text, message):
    with pytest.raises(LogError, match=message):
        read(text)
