import pytest

import engine


@pytest.fixture(params=["best", "AVX2", "SSE2"])
def each_instruction_set(request):
    """The kernels that this CPU would choose, and those that older ones do."""
    chosen = engine.limit_instructions(request.param)
    assert request.param in ("best", chosen)
    yield
    engine.limit_instructions("best")
