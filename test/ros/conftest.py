import pytest


@pytest.fixture
def rig():
    from rig import Rig

    with Rig() as made:
        yield made
    assert not [each for each in made.programs if "Traceback" in each.output and each.sound]
