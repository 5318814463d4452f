from ..general.conftest import build, driven, respond, source  # noqa: F401
