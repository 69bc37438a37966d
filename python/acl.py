"""Of pyACL, the one call by which tests choose their chip."""

from tilepod_torch import runtime


def get_soc_name() -> str:
    return runtime.soc_name()


def __getattr__(name: str) -> None:
    raise AttributeError(f"tilepod's acl has no '{name}'; it has get_soc_name")
