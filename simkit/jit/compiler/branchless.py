"""Takes the branch out of `[card for card in hand if ...]`, as a CPU cannot guess random cards.

All ways round such a loop are made to meet in one block. That writes the item in any case, and
adds the verdict to the list's length. What is kept of a `Mask` is a mask again.
"""

from simkit.jit.compiler import special_forms
from simkit.jit.compiler.graph import Block, End, Graph, Operand, Step
from simkit.jit.compiler.kinds import Constant


def unbranch(graph: Graph) -> None:
    for label, block in list(graph.blocks.items()):
        if body := _filtered_by(graph, block):
            _join(graph, label, body)


def _filtered_by(graph: Graph, block: Block) -> Block | None:
    """The start of the loop's body, if this block only appends the loop's own variable."""
    if block.end.how != "jump" or not (block.steps and block.steps[-1].calls(special_forms.append)):
        return None
    head, item = graph.blocks[block.end.targets[0]], block.steps[-1].args[1]
    takes = [step.target for step in head.steps if step.calls(special_forms.take)]
    if not takes or not all(step.calls(special_forms.require) for step in block.steps[:-1]):
        return None
    body = graph.blocks[head.end.targets[1]]
    binds = [(step.target, *step.args) for step in body.steps[:1] if step.calls(special_forms.copy)]
    return body if binds == [(item, takes[0])] else None


def _join(graph: Graph, label: int, body: Block) -> None:
    """Offsets in bytecode are even, which leaves the odd labels free."""
    keeping, dropping, meeting = graph.blocks[label], label - 1, label + 1
    (head,), (row, item), line = keeping.end.targets, keeping.steps[-1].args, keeping.end.line
    offered, wanted = f"$offered{label}", f"$wanted{label}"
    for other, block in graph.blocks.items():
        if other > head:
            detour = meeting if block is keeping else dropping
            block.end.targets = tuple(detour if to == head else to for to in block.end.targets)

    def add(new: int, step: Step, target: int) -> None:
        end = End("jump", Constant(None), (target,), line)
        graph.blocks[new] = Block([step], end, keeping.handler)

    body.steps.insert(0, Step(offered, Constant(special_forms.copy), body.steps[0].args, (), line))
    keeping.steps[-1] = Step(wanted, Constant(special_forms.keep), (row, offered, item), (), line)
    dropped = Step(wanted, Constant(special_forms.copy), (Constant(False),), (), line)
    add(dropping, dropped, meeting)
    assert isinstance(row, str)
    add(
        meeting,
        Step(row, Constant(special_forms.append_if), (row, offered, wanted), (), line),
        head,
    )
    for other, block in graph.blocks.items():
        if other < head and block.end.targets == (head,):
            _begin_with_source(block, row)


def _begin_with_source(before: Block, row: str) -> None:
    """Make the list once it is known what the loop is over, if this block makes both."""
    origins: dict[Operand, Step] = {}
    for step in before.steps:
        is_copy = step.calls(special_forms.copy)
        origins[step.target] = origins.get(step.args[0], step) if is_copy else step
    made, cursors = origins.get(row), [s for s in before.steps if s.calls(special_forms.cursor)]
    if made and made.calls(special_forms.new_list) and not made.args and len(cursors) == 1:
        made.callee, made.args = Constant(special_forms.copy), (Constant(None),)
        source = Constant(special_forms.new_filtered), (cursors[0].target,)
        before.steps.insert(
            before.steps.index(cursors[0]) + 1, Step("%row", *source, (), made.line)
        )
        before.steps.append(Step(row, Constant(special_forms.copy), ("%row",), (), made.line))
