import pytest

import engine

OLDER = [name for name in ("AVX2", "SSE2") if name != engine.limit_instructions("best")]


@pytest.fixture(params=["best", *OLDER])
def each_instruction_set(request):
    """The kernels that this CPU would choose, and those that older ones do."""
    chosen = engine.limit_instructions(request.param)
    assert request.param in ("best", chosen)
    yield
    engine.limit_instructions("best")
