import os

import pytest

pytest.register_assert_rewrite("harness")


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """Nothing is written outside temporary folders, and no setting of the developer's reaches a test."""
    for name in list(os.environ):
        if name.startswith(("TILEPOD_", "HCCL_", "MPI_LIB_PATH")):
            del os.environ[name]
    os.environ["TMPDIR"] = str(tmp_path_factory.mktemp("tmp"))
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
