import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and known scores that lies beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the public data sets in ../shared")
    return folder


def snapshot(folder):
    """The bytes of every file under a folder, apart from locks, by relative path."""
    files = (file for file in folder.rglob("*") if file.is_file() and file.suffix != ".lock")
    return {f.relative_to(folder).as_posix(): f.read_bytes() for f in files if f.name != ".lock"}


def pytest_sessionfinish(session):
    """In CI everything that a test needs is installed, so a skip is a fault."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, which fails in CI.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


TINY = [
    "model.hidden_size=8",
    "model.encoder_layers=1",
    "model.highway_layers=1",
    "vectors.method=random",
    "vectors.size=16",
    "train.epochs=2",
    "train.threads=1",
]


@pytest.fixture(scope="session")
def tiny_settings():
    """`--set` values that shrink the paper's model to one that trains in seconds."""
    return list(TINY)


@pytest.fixture(scope="session")
def tiny_run(tmp_path_factory):
    """The folder of a tiny real run on the bundled sample."""
    from model.training.run import train
    from preprocess.options import resolve_config

    out = tmp_path_factory.mktemp("runs") / "tiny"
    train(resolve_config("hierarchical", None, TINY), out)
    return out


@pytest.fixture(scope="session")
def tiny_export(tiny_run, tmp_path_factory):
    from model.export.convert import export

    out = tmp_path_factory.mktemp("exports") / "tiny"
    export(tiny_run, out)
    return out


@pytest.fixture(scope="session", params=["fast", "meaning"])
def built_in(request):
    from dureader import Reader

    return Reader.load(request.param)


@pytest.fixture
def endpoint(monkeypatch):
    """A stand-in for a language model's server. Set its `reply`."""
    from tests.language_model import StandIn

    monkeypatch.delenv("DUREADER_LLM_API_KEY", raising=False)
    with StandIn() as running:
        yield running
