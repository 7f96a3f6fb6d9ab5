"""What may be named as IN and OUT."""

import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from program import convert, refused
from safetensors.numpy import load_file, save_file
from tensor_files import assert_same

VALUES = np.arange(300_000, dtype="f4")


@pytest.fixture(autouse=True)
def input_file(empty_folder):
    np.save("in.npy", VALUES)


def test_out_may_be_in():
    convert("in.npy", "in.npy", "--dtype", "f64")
    assert_same(np.load("in.npy"), VALUES.astype("f8"))
    assert list(Path().iterdir()) == [Path("in.npy")]


def test_names_may_have_spaces_accents_and_capitals():
    Path("in.npy").rename("mes données.NPY")
    convert("mes données.NPY", "模型 1.SafeTensors")
    assert_same(load_file("模型 1.SafeTensors")["mes données"], VALUES)


def test_a_new_file_s_permissions_follow_the_umask():
    convert("in.npy", "out.npy")
    assert Path("out.npy").stat().st_mode == Path("in.npy").stat().st_mode


@pytest.mark.parametrize("target_exists", [True, False])
def test_a_symbolic_link_is_written_through(target_exists):
    Path("folder").mkdir()
    Path("folder/out.npy").symlink_to("../blob")
    if target_exists:
        Path("blob").write_text("old")
    warning, _ = convert("in.npy", "folder/out.npy").splitlines()
    assert warning.startswith("crosscast: warning: folder/out.npy: is a symbolic link")
    assert warning.endswith(str(Path("blob").resolve()))
    assert Path("folder/out.npy").is_symlink()
    assert_same(np.load("blob"), VALUES)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write to any file")
def test_a_read_only_file_is_not_replaced():
    Path("out.npy").touch(0o444)
    assert "out.npy: cannot replace it" in refused("in.npy", "out.npy")


@pytest.mark.parametrize(
    ("source", "destination", "message"),
    [
        ("absent.npy", "out.npy", "absent.npy: cannot open it: No such file"),
        ("folder.npy", "out.npy", "folder.npy: is a folder"),
        ("pipe.npy", "out.npy", "pipe.npy: is not a regular file"),
        ("in.npy", "absent/out.npy", "absent/out.npy: cannot create it: No such file"),
        ("in.npy", "folder.npy", "folder.npy: exists and is not a regular file"),
        ("in.npy", "pipe.npy", "pipe.npy: exists and is not a regular file"),
        ("in.npy", "loop.npy", "loop.npy: is a loop of symbolic links"),
        ("in.npy", "out.bin", "out.bin: .bin files are read, but not written"),
    ],
)
def test_a_path_that_cannot_be_used_is_refused(source, destination, message):
    Path("folder.npy").mkdir()
    os.mkfifo("pipe.npy")
    Path("loop.npy").symlink_to("loop.npy")
    assert message in refused(source, destination)


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("x.safetensors", lambda file: np.save(file, VALUES), "it is a .npy file"),
        ("x.npy", lambda file: save_file({"a": VALUES}, file.name), "it is a .safetensors file"),
        ("x.npy", lambda file: np.savez(file, VALUES), "zip archive"),
        ("x.safetensors", lambda file: pickle.dump({"a": 1}, file), "pickle"),
        ("x.safetensors", lambda file: file.write(b"version https://git-lfs.github"), "LFS"),
        ("x.safetensors", lambda file: file.write(b"<!DOCTYPE html>"), "does not start with"),
        ("x.safetensors", lambda file: None, "it is empty"),
    ],
)
def test_a_file_that_is_not_what_its_name_says_is_recognised(name, write, cause):
    with Path(name).open("wb") as file:
        write(file)
    assert cause in refused(name, "out.npy")
