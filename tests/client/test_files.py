import pytest

import featsift
from featsift.files import write_whole


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def chunks():
        yield b"half"
        raise featsift.UnavailableError("gone")

    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(featsift.UnavailableError):
        write_whole(tmp_path / "out.csv", chunks())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path):
    (tmp_path / "private.csv").touch(0o600)
    (tmp_path / "link.csv").symlink_to("private.csv")
    write_whole(tmp_path / "link.csv", [b"new"])
    assert (tmp_path / "private.csv").read_text() == "new"
    assert (tmp_path / "private.csv").stat().st_mode & 0o777 == 0o600
