"""Methods whose class, or whose answer, is known only as the code runs."""

from twins import compare_values

TOP = """
    class Base:
        def __init__(self, n): self.n = n
        def kind(self): return self.n
    class Left(Base):
        def __init__(self, n): super().__init__(n + 1)
        def kind(self): return super().kind() + 1
    class Right(Base):
        def kind(self): return Base.kind(self) + 10
    class Both(Left, Right):
        pass
"""


def test_each_class_follows_its_own_order():
    body = "return (Base, Left, Right, Both)[view.disc % 4](view.trick).kind()"
    assert compare_values(body, TOP).keys() == {"equal"}


def test_an_operator_that_declines_some_values_is_no_truth():
    top = """
        class Odd:
            def __init__(self, n): self.n = n
            def __lt__(self, other): return self.n < other.n if self.n % 2 else NotImplemented
            def __gt__(self, other): return False
    """
    body = "return 1 if Odd(view.disc) < Odd(4) else 0"
    outcomes = {outcome.split(":")[0] for outcome in compare_values(body, top)}
    assert outcomes == {"equal", "left to Python"}
