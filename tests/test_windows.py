import platform
import signal

import pytest

import hfsweep
from hfsweep import cli


def test_windows_is_told_to_use_wsl(monkeypatch, capsys):
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(cli.gc, "freeze", lambda: None)
    with pytest.raises(hfsweep.InputError, match="needs WSL"):
        hfsweep.run("quick")
    with pytest.raises(SystemExit, match="2"):
        cli.main()
    assert "needs WSL" in capsys.readouterr().err
