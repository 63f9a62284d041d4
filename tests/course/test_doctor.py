"""`netlab doctor`."""

import pytest

from netlab.course import doctor
from netlab.course.cli import main


def test_doctor_passes_on_complete_installation(capsys):
    main(["doctor"])
    assert "FAIL" not in capsys.readouterr().out


def test_doctor_prints_pip_command_for_unsatisfied_requirement(capsys, monkeypatch):
    monkeypatch.setattr(doctor.metadata, "requires", lambda _: ["ipykernel<1", "numpy"])
    with pytest.raises(SystemExit):
        main(["doctor"])
    assert 'pip install "ipykernel<1"\n' in capsys.readouterr().out
