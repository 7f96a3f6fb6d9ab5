"""A content-addressed store is never written to, however OUT leads there."""

import hashlib
from pathlib import Path

import numpy as np
import pytest
from program import convert, refused

HASH = hashlib.sha256().hexdigest()
REPOSITORY = "hub/models--acme--tiny"


@pytest.fixture(autouse=True)
def input_file(empty_folder):
    np.save("in.npy", np.arange(4.0))


def create(name):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(Path("in.npy").read_bytes())
    return path


def link(name, target):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).symlink_to(target)
    return name


def refusal(source, destination):
    """The message of a conversion that must leave every file below this folder as it was."""

    def tree():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    before = tree()
    message = refused(source, destination, "--dtype", "f16")
    assert tree() == before
    assert "write to a path outside the store" in message
    return message


@pytest.fixture
def snapshot():
    create(f"{REPOSITORY}/blobs/{HASH}")
    return link(f"{REPOSITORY}/snapshots/0a1b/m.npy", f"../../blobs/{HASH}")


def test_a_snapshot_is_not_converted_in_place(snapshot):
    message = refusal(snapshot, snapshot)
    assert f"{Path(snapshot).resolve()}, in the Hugging Face cache" in message


def test_a_snapshot_may_be_read_and_may_get_a_new_file(snapshot):
    assert "warning" not in convert(snapshot, str(Path(snapshot).with_name("new.npy")))


@pytest.mark.parametrize(
    "destination",
    [
        f"{REPOSITORY}/blobs/{HASH}",
        f"{REPOSITORY}/blobs/new.npy",
        "latest/m.npy",
        "latest/../../blobs/new.npy",
        "objects/new.npy",
        "mine.npy",
        "dangling.npy",
    ],
)
def test_every_way_into_the_cache_is_refused(snapshot, destination):
    link("latest", Path(snapshot).parent)
    link("objects", f"{REPOSITORY}/blobs")
    link("mine.npy", snapshot)
    link("dangling.npy", f"{REPOSITORY}/blobs/absent")
    assert "the Hugging Face cache" in refusal("in.npy", destination)


@pytest.mark.parametrize("shared", [f"hub/blobs/{HASH[:2]}/{HASH}", "elsewhere/weights"])
def test_a_blob_that_links_onward_is_refused(snapshot, shared):
    blob = Path(snapshot).resolve()
    blob.unlink()
    link(blob, create(shared).resolve())
    assert "the Hugging Face cache" in refusal(snapshot, snapshot)


def test_blobs_that_were_moved_to_another_disk_are_still_the_cache(snapshot):
    Path(REPOSITORY, "blobs").rename("disk")
    link(f"{REPOSITORY}/blobs", Path("disk").resolve())
    assert "the Hugging Face cache" in refusal(snapshot, snapshot)
    assert "the Hugging Face cache" in refusal(snapshot, f"{REPOSITORY}/blobs/new.npy")


@pytest.mark.parametrize(
    ("store", "file", "marker"),
    [
        ("the Hugging Face cache", f"blobs/e3/{HASH}", "blobs/.huggingface-shared-blobs"),
        ("Ollama", f"models/blobs/sha256-{HASH}", "models/manifests/latest"),
        ("an OCI image", f"image/blobs/sha256/{HASH}", "image/oci-layout"),
        ("git-annex", ".git/annex/objects/Xk/9f/WORM-s4--m.npy/WORM-s4--m.npy", None),
        ("Git LFS", f".git/lfs/objects/e3/b0/{HASH}", None),
        ("Git's", f".git/objects/e3/{HASH[2:40]}", None),
        ("DVC", f".dvc/cache/files/md5/e3/{HASH[2:32]}", None),
    ],
)
def test_other_stores_are_known_by_their_folders(store, file, marker):
    if marker:
        create(marker)
    assert store in refusal("in.npy", link("out.npy", create(file)))
    assert store in refusal("in.npy", str(Path(file).with_name("new.npy")))


@pytest.mark.parametrize(("store", "folder"), [("Nix", "nix/store"), ("Guix", "gnu/store")])
def test_a_package_may_be_written_only_while_it_is_built(store, folder):
    package = Path(folder, "b6gvzjyb2pg0kjfwrjmg1vfhh54ad73z-model")
    package.mkdir(parents=True)
    convert("in.npy", str(package / "m.npy"))
    package.chmod(0o555)
    assert store in refusal("in.npy", link("result", package) + "/m.npy")


@pytest.mark.parametrize(
    "file", [f"cas/{HASH}", f"cas/{HASH[:40]}.npy", f"cas/sha256:{HASH}", f"md5/e3/{HASH[2:32]}"]
)
def test_a_link_to_a_file_named_by_a_hash_is_refused(file):
    assert "content-addressed store" in refusal("in.npy", link("out.npy", create(file)))


@pytest.mark.parametrize("name", [f"results/{HASH}.npy", "blobs/out.npy", "linked/out.npy"])
def test_what_only_resembles_a_store_is_written(name):
    Path("folder").mkdir()
    link("linked", "folder")
    create(name)
    assert "warning" not in convert("in.npy", name, "--dtype", "f16")
    assert np.load(name).dtype == np.float16
