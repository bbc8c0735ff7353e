import pytest


@pytest.fixture(autouse=True)
def own_state_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("AFFRAY_STATE", str(tmp_path / "state"))
