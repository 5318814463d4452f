"""Pure functions: a graph from some parameters to some results."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from .nodes import VARIES, Node, Value, ancestors
from .simplify import rebuild


class Function:
    """Whatever else its results use is captured from the graph around it. A `sample` is captured whole."""

    def __init__(self, parameters: Sequence[Node], results: Iterable[Value]) -> None:
        self.parameters, self.results = list(parameters), list(results)

    @cached_property
    def body(self) -> list[Node]:
        """The nodes that depend on the parameters, in running order."""
        dependent, body = set(self.parameters), []
        for node in ancestors(self.results, VARIES, ends=("sample",)):
            if node.op != "sample" and node not in dependent and not dependent.isdisjoint(node.args):
                dependent.add(node)
                body.append(node)
        return body

    @cached_property
    def captured(self) -> list[Node]:
        """The nodes that it uses, and that do not depend on the parameters."""
        own = {*self.parameters, *self.body}
        used = [arg for node in self.body for arg in node.args] + self.results
        return [each for each in dict.fromkeys(used) if type(each) is Node and each not in own]

    def __call__(self, arguments: Iterable[Value], captures: dict[Node, Value] | None = None) -> list[Value]:
        """Its results, as a copy of its graph. `captures` stand in for what it has captured."""
        values = dict(zip(self.parameters, arguments, strict=True)) | (captures or {})
        for node in self.body:
            values[node] = rebuild(node, values)
        return [values.get(result, result) for result in self.results]
