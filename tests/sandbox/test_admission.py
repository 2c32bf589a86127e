"""Who runs when: the places, the memory budget and each person's share."""

import random

import pytest

from analysis.sandbox.admission import Admission
from analysis.sandbox.budget import memory_budget

GB = 1 << 30


def admitted(*tickets):
    return [each.admitted.is_set() for each in tickets]


def test_runs_wait_for_memory_though_places_are_free():
    door = Admission(places=4, memory=100)
    a, b, c = (door.join(person, 40) for person in "abc")
    assert admitted(a, b, c) == [True, True, False]
    door.leave(a)
    assert admitted(c) == [True]


@pytest.mark.parametrize(("memory", "at_once"), [(1, 3), (25, 2), (26, 1), (70, 1)])
def test_one_person_gets_half_and_leaves_room_for_another(memory, at_once):
    door = Admission(places=6, memory=100)
    assert sum(admitted(*[door.join("a", memory) for _ in range(9)])) == at_once
    assert admitted(door.join("b", 30)) == [True]


def test_runs_that_name_nobody_may_fill_every_place():
    door = Admission(places=2, memory=100)
    assert admitted(*[door.join("", 50) for _ in range(3)]) == [True, True, False]


def test_a_newcomer_goes_before_a_backlog():
    door = Admission(places=1, memory=100)
    first, *backlog = [door.join("a", 1) for _ in range(9)]
    new = door.join("b", 1)
    door.leave(first)
    assert admitted(new) == [True] and not any(admitted(*backlog))


def test_small_runs_do_not_overtake_a_big_one_until_it_gives_up():
    door = Admission(places=4, memory=100)
    _, big, small = door.join("a", 10), door.join("b", 100), door.join("c", 10)
    assert admitted(big, small) == [False, False]
    door.leave(big)
    assert admitted(small) == [True]


@pytest.mark.parametrize("seed", range(5))
def test_under_endless_demand_the_bounds_hold_and_everyone_is_served(seed):
    chance, door, tickets, served = random.Random(seed), Admission(4, 100), [], []
    for _ in range(600):
        for person in "abcde":
            while sum(each.person == person for each in tickets) < 4:
                wanted = 500 if person == "e" else chance.choice([1, 10, 30])
                tickets.append(door.join(person, wanted))
        running = [each for each in tickets if each.admitted.is_set()]
        assert 0 < len(running) <= 4 and sum(each.memory for each in running) <= 100
        for person in "abcde":
            own = [each.memory for each in running if each.person == person]
            assert len(own) <= 1 or (len(own) == 2 and sum(own) <= 50)
        leaving = chance.choice(running if chance.random() < 0.9 else tickets)
        served += [leaving.person] * (leaving in running)
        tickets.remove(leaving)
        door.leave(leaving)
    assert all(set(served[start : start + 30]) == set("abcde") for start in range(0, 450, 30))


@pytest.mark.parametrize(
    ("groups", "limits", "budget"),
    [
        ("0::/", {"memory.max": 2 * GB}, GB),
        ("0::/a/b", {"a/memory.max": 3 * GB // 2, "a/b/memory.max": "max"}, GB // 2),
        ("4:memory:/docker/x\n0::/", {"memory/memory.limit_in_bytes": 2 * GB}, GB),
        ("0::/", {"memory.max": GB}, GB // 4),
    ],
)
def test_the_budget_follows_the_containers_limit(tmp_path, groups, limits, budget):
    files = {f"sys/fs/cgroup/{name}": limit for name, limit in limits.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert memory_budget(tmp_path) == budget


def test_with_no_container_it_follows_the_machine(tmp_path, monkeypatch):
    monkeypatch.setattr("os.sysconf", {"SC_PHYS_PAGES": 4 << 20, "SC_PAGE_SIZE": 4096}.get)
    assert memory_budget(tmp_path) == 12 * GB
