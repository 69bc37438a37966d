import os

import pytest

pytest.register_assert_rewrite("harness")


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """Nothing is written outside temporary folders, and only the choice of compiler and SIMD reaches a test."""
    compiler = os.environ.get("TILEPOD_TEST_COMPILER")
    for name in list(os.environ):
        if name.startswith(("TILEPOD_", "HCCL_", "MPI_LIB_PATH")) and name != "TILEPOD_SIMD":
            del os.environ[name]
    if compiler:
        os.environ["TILEPOD_CXX"] = compiler
    # With epoll, Open MPI's launcher at times prints a warning of libevent's when ranks stop early.
    os.environ["EVENT_NOEPOLL"] = "1"
    os.environ["TMPDIR"] = str(tmp_path_factory.mktemp("tmp"))
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
