"""The package, the wheel and the Debian package, outside the checkout."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from harness import TILEPOD, follow_console, output_of, run
from scripting import ROOT, python

import tilepod_torch

BUILD = Path(TILEPOD).parents[1]
FROM_CHECKOUT = ["PYTHONPATH", "LD_LIBRARY_PATH", "ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME"]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The Debian package unpacked, and an environment with PyTorch and the wheel."""
    folder = tmp_path_factory.mktemp("a home")
    assert run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder).returncode == 0
    output_of("dpkg-deb", "--extract", *folder.glob("*.deb"), folder)
    output_of(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", folder / "venv")
    pip = [folder / "venv/bin/python", "-m", "pip", "install", "-q", "--no-index", "--root-user-action=ignore"]
    output_of(*pip, *BUILD.glob("tilepod_torch-*.whl"), PYTHONPATH="")
    return folder


@pytest.fixture
def stranger(home, monkeypatch):
    for name in FROM_CHECKOUT:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{home}/usr/bin:{Path(sys.executable).parent}:/usr/bin:/bin")
    shutil.copytree(home / "usr/share/doc/tilepod/examples", "examples")
    return home


@pytest.mark.parametrize("page", ["README.md", "README.zh-CN.md", "docs/pytorch.md"])
def test_the_manual_with_the_debian_package(stranger, page):
    blocks = re.findall(r"^```console\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    assert sum(follow_console(block) for block in blocks) > 2


def test_the_wheel(stranger):
    in_venv = stranger / "venv/bin/python"
    where = Path(output_of(in_venv, "-c", "import torch, sys; print(sys.modules['torch_npu'].__path__[0], end='')"))
    assert where.is_relative_to(stranger / "venv")
    assert all((where / name).exists() for name in ("include/torch_npu", "include/acl", "lib/libtorch_npu.so"))
    assert output_of(in_venv, "-c", "import acl; print(acl.get_soc_name())", TILEPOD_CHIP="910b3") == "Ascend910B3\n"
    assert not list(stranger.glob("venv/lib/*/site-packages/torch_npu"))
    result = run(in_venv, "-m", "pytest", "--tilepod-check", "examples/10_pytorch")
    assert (result.returncode, "1 passed" in result.stdout) == (0, True), result.stdout + result.stderr
    result = run(in_venv, "-c", "import torch_npu", PATH="/nowhere")
    assert "needs the command `tilepod` in PATH" in result.stderr.splitlines()[-1]


def test_a_real_torch_npu_is_not_replaced(stranger):
    Path("vendor/torch_npu").mkdir(parents=True)
    Path("vendor/torch_npu/__init__.py").write_text("print('theirs')")
    assert output_of(stranger / "venv/bin/python", "-c", "import torch, torch_npu", PYTHONPATH="vendor") == "theirs\n"
    result = run(sys.executable, "-c", "import torch_npu", PYTHONPATH=f"{BUILD}/site-packages:vendor")
    assert "which tilepod will not replace" in result.stderr.splitlines()[-1]


def test_another_pytorch_is_refused_with_the_versions():
    script = "import torch; torch.__version__ = '2.1.0'; import torch_npu"
    result = python("-c", script, TORCH_DEVICE_BACKEND_AUTOLOAD=0)
    assert f"works with PyTorch {', '.join(tilepod_torch.TESTED_VERSIONS)}, but this is 2.1.0" in result.stderr


def test_a_program_without_the_device_starts_no_pod():
    script = "import torch; torch.manual_seed(0); torch.ones(1, requires_grad=True).backward()"
    assert (
        output_of(sys.executable, "-c", f"{script}; print(torch.npu.device_count(), torch.npu.is_initialized())")
        == "8 False\n"
    )
