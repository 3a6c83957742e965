"""Pairs of steps for which there is a quicker way."""

import itertools
import operator

from simkit.jit.compiler import special_forms
from simkit.jit.compiler.graph import Graph
from simkit.jit.compiler.kinds import Constant
from simkit.jit.library import sequences


def take(graph: Graph) -> None:
    for block in graph.blocks.values():
        for first, second in itertools.pairwise(block.steps):
            is_first_item = second.args == (first.target, Constant(0)) and first.target[0] == "%"
            if first.calls(sorted) and second.calls(operator.getitem) and is_first_item:
                if sum(first.target in step.reads for step in block.steps) == 1:
                    first.callee = Constant(sequences.first_sorted)
                    second.callee, second.args = Constant(special_forms.copy), (first.target,)
