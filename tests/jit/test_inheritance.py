"""`super()` in a method that objects of several classes reach."""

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
