import inspect

from click.testing import CliRunner


def cli_runner():
    """One that keeps stderr out of stdout, which click does by itself only from 8.2 on."""
    is_old = "mix_stderr" in inspect.signature(CliRunner).parameters
    return CliRunner(mix_stderr=False) if is_old else CliRunner()
