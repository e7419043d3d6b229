"""Tests of what only this package does. tests/conformance has the cases that every host must pass."""

import json
import os
import pickle
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from importlib import resources

import pytest
import takeback
from takeback._store import Store
from takeback.wit import findings


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.setenv("LISA_STATE_HOME", str(tmp_path / "state"))
    (tmp_path / "app").mkdir()
    return tmp_path / "app"


def test_results_are_typed_records_with_dates(app):
    t = takeback.open(app)
    t.withdraw("half a pair: \ud83d", because="a test")
    [row] = t.list().withdrawals
    assert row.claim == "half a pair: \ufffd"
    assert row.withdrawn_at == datetime.fromisoformat(json.loads(row.json)["withdrawnAt"])
    at = datetime(2020, 1, 2, 3, 4, 5, 6000, tzinfo=timezone(timedelta(hours=2)))
    t.apply("Do not stash", at=at)
    assert abs(t.changes().changes[0].at - at) < timedelta(seconds=1)
    assert resources.files("takeback").joinpath("py.typed").is_file()


def test_a_rules_patterns_come_back_and_the_released_records_still_serve(app):
    t = takeback.open(app)
    patterns = takeback.Patterns(when=["run:ship"], require=["run:lint"], unless=["user:hotfix"], if_=["run:build"])
    rule = t.apply("Check what you ship", patterns=patterns).obs_id
    [change] = t.changes().changes
    assert change.patterns == patterns
    assert isinstance(change, findings.Change)
    assert t.report().changes[0].change == change
    t.amend(rule, patterns=findings.Patterns(require=["ok:lint"]))
    assert t.changes().changes[0].patterns == replace(patterns, require=["ok:lint"])
    with pytest.raises(TypeError, match="unless must be a list"):
        t.amend(rule, patterns=takeback.Patterns(unless="user:hotfix"))


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"because": ""}, takeback.InvalidInputError, "empty"),
        ({"because": None}, TypeError, "because must be a str"),
        ({"because": "a test", "derived": "none"}, TypeError, "derived must be a list"),
        ({"because": "a test", "phrasings": "one"}, TypeError, "phrasings must be a list"),
        ({"because": "a test", "local": "yes"}, TypeError, "local must be a bool"),
        ({"because": "a test", "private": True}, TypeError, "private"),
        ({"because": "a test", "scope": "global"}, ValueError, "scope must be one of project"),
    ],
)
def test_bad_input_is_an_error_that_names_it_and_writes_nothing(app, options, kind, words):
    t = takeback.open(app)
    with pytest.raises(kind, match=words) as caught:
        t.withdraw("claim", **options)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    assert t.list().withdrawals == []


def test_a_missing_folder_or_transcript_is_named(app):
    with pytest.raises(ValueError, match=r"there is no folder .*missing"):
        takeback.open(app / "missing")
    [problem] = takeback.open(app).judge(app / "missing").problems
    assert (problem.code, problem.file) == ("io", str(app / "missing"))


def test_a_call_is_stopped_at_the_memory_limit_and_the_next_one_works(app):
    t = takeback.open(app, memory_mib=8)
    with pytest.raises(takeback.TrapError, match="memory"):
        t.vet("x" * (16 << 20))
    assert t.vet("Keep functions small.") == []


def test_a_call_is_stopped_at_the_time_limit(app):
    with pytest.raises(takeback.TrapError) as caught:
        takeback.open(app, time_limit=0).vet("- Keep functions small.\n" * 2_000_000)
    assert caught.value.code == "time-limit"


def test_the_environment_names_the_machine_tier_and_not_the_repository(app, monkeypatch):
    for name in ["app", "other"]:
        subprocess.run(["git", "init", "-q", name], cwd=app.parent, env={"PATH": os.environ["PATH"]}, check=True)
    monkeypatch.setenv("GIT_DIR", str(app.parent / "other/.git"))
    t = takeback.open(app)
    assert t.project.git_dir == str(app.resolve() / ".git")
    t.withdraw("claim", because="a test")
    assert (app.parent / "state/withdrawn-rulings.jsonl").exists()


def test_a_checkout_that_becomes_sparse_while_it_is_open_is_guarded(app):
    def git(*arguments: str) -> None:
        subprocess.run(["git", *arguments], cwd=app, env={"PATH": os.environ["PATH"]}, check=True)

    git("init", "-q")
    t = takeback.open(app)
    t.withdraw("committed", because="a test")
    git("add", ".lisa")
    git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "ledger")
    git("sparse-checkout", "set", "src")
    receipt = t.withdraw("later", because="a test")
    assert receipt.tiers == ["machine"]
    assert "git sparse-checkout add .lisa" in receipt.warnings[0].message
    assert not (app / ".lisa").exists()


def test_threads_share_a_project(app):
    t = takeback.open(app)
    with ThreadPoolExecutor(4) as pool:
        ids = {receipt.id for receipt in pool.map(lambda n: t.withdraw(f"claim {n}", because="a test"), range(20))}
    assert {row.id for row in t.list().withdrawals} == ids
    assert len(ids) == 20


def test_announcing_keeps_a_sessions_mark_fresh(app):
    session = takeback.open(app).session("s")
    with session.start():
        marks = [path for path in (app.parent / "state").rglob("*") if path.is_file()]
    for mark in marks:
        os.utime(mark, (0, 0))
    with session.announce() as notice:
        assert notice is None
    assert any(mark.stat().st_mtime > 0 for mark in marks)


@pytest.mark.parametrize("tier", ["repository", "machine"])
def test_the_store_reaches_nothing_outside_its_two_folders(app, tier):
    store, outside = Store(app.parent / "state", app), app.parent / "outside"
    outside.mkdir()
    (outside / "secret").write_text("secret")
    assert [store.create(tier, "own", "1"), store.create(tier, "own", "2")] == [True, False]
    os.symlink(outside, store.label(tier, "link"))
    for parent in ["../outside", "../../outside", str(outside), "link"]:
        name = f"{parent}/secret"
        for method, *arguments in [
            (store.read, name),
            (store.append, name, "x", "process"),
            (store.create, f"{parent}/new/file", "x"),
            (store.entries, parent),
            (store.rename, "own", name),
            (store.rename, name, "taken"),
            (store.remove, name),
        ]:
            with pytest.raises(OSError, match="leads out"):
                method(tier, *arguments)
    assert [store.rename(tier, "own", "a/b"), store.rename(tier, "own", "a/b")] == [True, False]
    assert store.read(tier, "a/b") == "1"
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"secret": "secret"}
