import pytest


@pytest.fixture
def _with_brief_probing():
    """Here the probing itself is under test, so it keeps its budgets."""
