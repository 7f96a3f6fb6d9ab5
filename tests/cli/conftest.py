import shutil

import pytest

pytest.register_assert_rewrite("model_folders", "program", "tensor_files")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """Each test works in a folder of its own, which is emptied since some files are large."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CROSSCAST_CONFIG", raising=False)
    monkeypatch.delenv("CROSSCAST_DEVICE", raising=False)
    yield
    for path in tmp_path.iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()
