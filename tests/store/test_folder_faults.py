"""The store against crashes, damage and other people's files. Ray plays no part."""

import errno
import fcntl
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from processes import assert_continues, assert_same_results, saved_cells, write_sweep
from pyarrow import fs
from support import run_inline

import hfsweep
from hfsweep import InputError
from hfsweep.publishing import republish
from hfsweep.runs import snapshot
from hfsweep.store import lease, lock, parts, recorder
from hfsweep.store.folder import Folder
from hfsweep.store.part import PLAN


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    sweep = write_sweep(tmp_path_factory.mktemp("sweep"), learners=2, seeds=3)
    run_inline(sweep, sweep.with_name("unbroken"))
    return sweep


@pytest.fixture
def out(sweep, tmp_path):
    return shutil.copytree(sweep.with_name("unbroken"), tmp_path / "run")


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_crash_before_any_rename_or_deletion(sweep, tmp_path, monkeypatch):
    """A copy of the folder is what `kill -9` would leave at that moment."""
    out, crashes = tmp_path / "run", []

    def copy():
        crashes.append(shutil.copytree(out, tmp_path / str(len(crashes))))

    class Watched(fs.LocalFileSystem):
        def move(self, source, target):
            copy(), super().move(source, target)

        def delete_file(self, path):
            copy(), super().delete_file(path)

    monkeypatch.setattr(recorder, "SAVE_ROWS", 1)
    monkeypatch.setattr(parts, "MERGE_ABOVE", 2)
    run_inline(sweep, out, seeds=1)
    with monkeypatch.context() as patch:
        patch.setattr(fs, "LocalFileSystem", Watched)
        run_inline(sweep, out)
    assert len(list(out.glob("parts/*.part.parquet"))) == 1

    saved = [len(saved_cells(crash)) for crash in crashes]
    assert saved == sorted(saved) and set(saved) == {2, 4, 6}
    for crash, count in zip(crashes, saved, strict=True):
        left = snapshot(crash)
        assert (len(left.results), len(left.predictions)) == (count, 80 * count)
        assert_continues(sweep, crash, sweep.with_name("unbroken"))
        assert not list(crash.glob("parts/*.tmp"))


def cut_short(file):
    file.write_bytes(file.read_bytes()[:-20])


def flip_a_bit(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)


def largest(out, kind="part"):
    return max(out.glob(f"parts/*.{kind}.parquet"), key=lambda file: file.stat().st_size)


@pytest.mark.parametrize("damage", [cut_short, flip_a_bit, Path.unlink])
@pytest.mark.parametrize("kind", ["part", "plan"])
def test_the_report_of_a_run_with_a_damaged_part_loses_no_cell(sweep, out, kind, damage):
    damage(largest(out, kind))
    assert len(hfsweep.load(out).results) == len(republish(str(out)).results) == 6
    assert_same_results(out, sweep.with_name("unbroken"))
    assert run_inline(sweep, out, seeds=4).manifest["reused"] == 6


@pytest.mark.parametrize("fresh", [False, True])
def test_a_run_sets_a_damaged_part_aside(sweep, out, fresh):
    flip_a_bit(damaged := largest(out))
    assert run_inline(sweep, out, seeds=2, fresh=fresh).manifest["reused"] == (0 if fresh else 4)
    assert damaged.with_name(f"{damaged.name}.damaged").exists()
    assert run_inline(sweep, out).manifest["reused"] == 6
    assert_same_results(out, sweep.with_name("unbroken"))


def test_cells_lost_twice_are_computed_again_and_nothing_is_overwritten_before(sweep, out):
    largest(out).unlink()
    cut_short(out / "predictions.parquet")
    before = contents(out)
    with pytest.raises(InputError, match="Nothing was overwritten"):
        republish(str(out))
    assert contents(out) == before
    assert_continues(sweep, out, sweep.with_name("unbroken"))


def test_a_manifest_without_any_one_key_opens_or_is_named(sweep, out):
    manifest = json.loads((out / "manifest.json").read_text())
    for key in manifest:
        (out / "manifest.json").write_text(json.dumps({k: v for k, v in manifest.items() if k != key}))
        try:
            assert len(snapshot(out).predictions) == 480
        except InputError as error:
            assert "manifest.json is damaged" in str(error)
        assert len(run_inline(sweep, out).results) == 6


def test_a_lock_lapses_where_the_file_system_has_none(sweep, out, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    monkeypatch.setattr(lease, "LAPSE_SECONDS", 1)
    monkeypatch.setattr(lease, "RENEW_SECONDS", 0.05)
    (out / "parts/lease-4711-3").touch()
    with lock.locked(Folder(out)), pytest.raises(InputError, match="another hfsweep is writing"):
        run_inline(sweep, out)
    assert len(run_inline(sweep, out).results) == 6
    assert not list(out.glob("parts/lease-*"))


def test_a_lease_outlasts_a_stalled_renewal(tmp_path, monkeypatch):
    def stalling(folder, name):
        if name.endswith("-1"):
            answered.wait()
        leave(folder, name)

    leave, answered = lease._leave, threading.Event()
    monkeypatch.setattr(lease, "_leave", stalling)
    monkeypatch.setattr(lease, "RENEW_SECONDS", 0.05)
    (tmp_path / "parts").mkdir()
    with lease.lease(Folder(tmp_path)):
        try:
            with pytest.raises(lease.Taken), lease.lease(Folder(tmp_path)):
                pass
        finally:
            answered.set()
    assert not list(tmp_path.glob("parts/*"))


def test_of_writers_that_start_together_one_gets_the_lease(tmp_path, monkeypatch):
    def write(_):
        try:
            with lease.lease(Folder(tmp_path)):
                refused.acquire(timeout=60), refused.acquire(timeout=60)
                return True
        except lease.Taken:
            refused.release()
            return False

    refused = threading.Semaphore(0)
    monkeypatch.setattr(lease, "RENEW_SECONDS", 0.1)
    monkeypatch.setattr(lease, "SETTLE_SECONDS", 0.1)
    (tmp_path / "parts").mkdir()
    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(write, range(3))) == 1


@pytest.mark.parametrize("name", ["results.parquet", "manifest.json"])
def test_a_damaged_top_level_file_is_named_and_rebuilt(sweep, out, name):
    cut_short(out / name)
    with pytest.raises(InputError, match=f"(?s){name} is damaged.*hfsweep report"):
        snapshot(out)
    assert_continues(sweep, out, sweep.with_name("unbroken"))


@pytest.mark.parametrize("name", ["thesis.docx", "results.parquet", "manifest.json", "parts/bolts.csv"])
def test_a_folder_with_other_files_is_left_alone(sweep, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=f"holds other files .{name}"):
        run_inline(sweep, tmp_path)
    with pytest.raises(InputError, match="is a file"):
        run_inline(sweep, tmp_path / name)
    assert contents(tmp_path) == {tmp_path / name: b"mine"}


def test_a_smaller_sweep_deletes_nothing_and_neither_do_the_users_notes(sweep, out):
    (out / "notes.txt").write_text("mine")
    (out / "parts/000001-notes.txt").write_text("mine")
    run_inline(sweep, out, seeds=1)
    assert len(pd.read_parquet(out / "results.parquet")) == 2
    assert run_inline(sweep, out).manifest["reused"] == 6
    assert_same_results(out, sweep.with_name("unbroken"))
    assert len(list(out.rglob("*notes.txt"))) == 2


@pytest.mark.parametrize("finished", [True, False])
def test_a_later_format_is_neither_read_nor_written(sweep, out, finished):
    later, found = {"format_version": 99}, parts.Parts(Folder(out))
    found.write(PLAN, "abc", {}, plan=found.plan | later)
    (out / "manifest.json").write_text(json.dumps(found.plan | later))
    if not finished:
        (out / "manifest.json").unlink()
    before = contents(out)
    for use in (hfsweep.load, lambda out: run_inline(sweep, out)):
        with pytest.raises(InputError, match="from a later hfsweep"):
            use(out)
    assert contents(out) == before
