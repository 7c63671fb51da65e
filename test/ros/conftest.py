import pytest


@pytest.fixture
def rig():
    from rig import Rig

    with Rig() as made:
        yield made
    for program in made.programs:
        print(program.output)
        assert not (program.sound and "Traceback" in program.output)
