"""Orders of a directed graph, given as each node's predecessors."""

from collections.abc import Collection, Hashable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def groups_in_order(predecessors: Mapping[T, Collection[T]]) -> list[list[T]]:
    """The strongly connected groups, each after all that feed it."""
    try:
        return [[node] for node in TopologicalSorter(predecessors).static_order()]
    except CycleError:
        pass
    # Kosaraju's method. Importing networkx for it would take longer than compiling most diagrams.
    successors: dict[T, list[T]] = {node: [] for node in predecessors}
    for node, sources in predecessors.items():
        for source in sources:
            successors[source].append(node)
    rank, seen, groups = {node: index for index, node in enumerate(predecessors)}, set(), []
    for root in reversed(upstream_first(successors)):
        group = [] if root in seen else [root]
        seen.add(root)
        for node in group:
            group += (fresh := [each for each in dict.fromkeys(predecessors[node]) if each not in seen])
            seen.update(fresh)
        groups += [sorted(group, key=rank.__getitem__)] if group else []
    return groups


def is_circle(group: list[T], predecessors: Mapping[T, Collection[T]]) -> bool:
    return len(group) > 1 or group[0] in predecessors[group[0]]


def circle_in(group: list[T], predecessors: Mapping[T, Collection[T]]) -> list[T]:
    """One circle within a strongly connected group, in the direction of flow."""
    members, path, node = set(group), {}, group[0]
    while node not in path:
        path[node] = len(path)
        node = next(each for each in predecessors[node] if each in members)
    return list(path)[path[node] :][::-1]


def upstream_first(predecessors: Mapping[T, Collection[T]]) -> list[T]:
    """Every node after those that feed it, except across the one edge that closes each circle."""
    order, seen = [], set()
    stack: list[tuple] = [(None, iter(predecessors))]
    while stack:
        node, remaining = stack[-1]
        for each in remaining:
            if each not in seen:
                seen.add(each)
                stack.append((each, iter(predecessors[each])))
                break
        else:
            order.append(node)
            stack.pop()
    return order[:-1]
