import os

import pytest

from fairhall._internal import settings
from fairhall._internal.refusals import Malformed


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith("FAIRHALL_")]:
        monkeypatch.delenv(name)


def test_a_flag_beats_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    file = tmp_path / "fairhall.toml"
    file.write_text('port = 1\nidle_seconds = 11\nhelp_line = "From the file"\ndata_dir = "data"\n')
    monkeypatch.setenv("FAIRHALL_CONFIG", str(file))
    monkeypatch.setenv("FAIRHALL_PORT", "2")
    monkeypatch.setenv("FAIRHALL_IDLE_SECONDS", "22")
    loaded = settings.load(port=3, host=None)
    assert (loaded.port, loaded.idle_seconds, loaded.help_line) == (3, 22, "From the file")
    assert (loaded.host, loaded.folder) == ("127.0.0.1", tmp_path / "data")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(tmp_path, encoding):
    file = tmp_path / "fairhall.toml"
    file.write_bytes('help_line = "Aide: Québec"\r\nport = 9\r\n'.encode(encoding))
    assert (settings.load(file).help_line, settings.load(file).port) == ("Aide: Québec", 9)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("prot = 80", r"prot in .*: There is no such setting. Did you mean port\?"),
        ("port = 70000", "port in .*less than or equal to 65535"),
        ("port = true", "port in .*integer"),
        ("port = ", "not valid TOML.*line 1"),
        ('database_url = "mysql://u:hunter2@h/d"', "database_url in .*postgresql://"),
    ],
)
def test_a_mistake_in_the_file_names_its_key(tmp_path, text, said):
    (tmp_path / "f.toml").write_text(text + "\n")
    with pytest.raises(Malformed, match=said) as refused:
        settings.load(tmp_path / "f.toml")
    assert "hunter2" not in refused.value.sentence


def test_a_mistake_in_the_environment_or_a_flag_is_named_as_it_was_given(monkeypatch):
    with pytest.raises(Malformed, match=r"^--port: "):
        settings.load(port=-1)
    monkeypatch.setenv("FAIRHALL_IDLE_SECONDS", "soon")
    with pytest.raises(Malformed, match=r"^FAIRHALL_IDLE_SECONDS: "):
        settings.load()


def test_a_misspelt_variable_draws_a_warning(monkeypatch):
    monkeypatch.setenv("FAIRHALL_DATADIR", "x")
    assert settings.stray_variables() == [
        "FAIRHALL_DATADIR is ignored. There is no such setting. Did you mean data_dir?"
    ]


def test_the_demo_has_a_folder_of_its_own():
    assert settings.load(demo=True).folder != settings.load().folder
