import pytest

from wolfmesa.errors import BadInput
from wolfmesa.studies.store import Folder


def test_a_folder_with_only_inputs_stays_ours_when_the_locks_file_is_gone(tmp_path):
    with Folder(tmp_path).claimed():
        (tmp_path / "inputs").mkdir()
    (tmp_path / ".wolfmesa-lock").unlink(missing_ok=True)
    with Folder(tmp_path).claimed() as manifest:
        assert manifest == {}


def test_a_users_own_inputs_folder_is_not_taken_over(tmp_path):
    (tmp_path / "inputs").mkdir()
    with pytest.raises(BadInput, match="holds other files"), Folder(tmp_path).claimed():
        pass
