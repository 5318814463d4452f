import pytest

from seablocks.runner import Diagram
from seablocks.runner.document.editing import Draft, Edits, group
from seablocks.runner.drawing import Sketch


class Editor:
    """A draft, and the edits of any of its levels as it now stands."""

    def __init__(self, file, is_new=False):
        self.file = file.resolve()
        self.draft = Draft(self.file, is_new)

    def sketch(self):
        return Sketch(self.file, self.draft.files())

    def at(self, path=""):
        return Edits(self.draft, self.sketch().level(path))

    def group(self, names, name, path=""):
        group(self.draft, self.at(path).level, names, name)

    def diagram(self):
        return Diagram(self.file, self.draft.files())

    @property
    def text(self):
        return self.draft.text(self.file)


@pytest.fixture
def editor():
    return Editor
