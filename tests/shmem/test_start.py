"""Ranks find each other as their authors start them, and only each other."""

import os
import uuid

import pytest
from harness import MPIRUN, TILEPOD, finish, listeners, output_of, processes_with, ring_lines, run, started
from programs import own_string, program, shell_loop, with_ranks


@pytest.mark.parametrize("way", ["string", "mpi", "id"])
@pytest.mark.parametrize("command", ["run", "check", "profile"])
def test_each_way(way, command):
    result = run(TILEPOD, command, *with_ranks(3, "start", way))
    got = sorted(line for line in result.stdout.splitlines() if " got " in line)
    assert (result.returncode, got) == (0, ring_lines(3)), result.stderr


@pytest.mark.parametrize("way", ["mpi", "id"])
@pytest.mark.parametrize("transport", ["", "tcp"])
def test_plain_mpirun(way, transport):
    command = [*MPIRUN["mpich"], "-np", 3, program("start"), 3, 0, "", way]
    assert sorted(output_of(*command, TILEPOD_TRANSPORT=transport).splitlines()) == ring_lines(3)


def test_a_second_start():
    assert sorted(output_of(*shell_loop(2, "start", "twice")).splitlines()) == sorted(2 * ring_lines(2))


def test_a_second_instance():
    output = output_of(TILEPOD, "run", *with_ranks(3, "start", "instances"), SHMEM_INSTANCE_PORT_RANGE="2000:2010")
    assert sorted(output.splitlines()) == sorted(2 * ring_lines(3))


def test_jobs_with_different_strings_do_not_meet():
    one, other = own_string(), own_string()
    with (
        started(*shell_loop(2, "start", "string", string=one, present=[0]), RING_VALUE=100) as first,
        started(*shell_loop(2, "start", "string", string=other, present=[1]), RING_VALUE=500) as second,
    ):
        assert output_of(*shell_loop(2, "start", "string", string=other, present=[0]), RING_VALUE=500).endswith("501\n")
        assert output_of(*shell_loop(2, "start", "string", string=one, present=[1]), RING_VALUE=100).endswith("100\n")
        assert [finish(first).stdout, finish(second).stdout] == ["rank 0 of 2 got 101\n", "rank 1 of 2 got 500\n"]


def test_two_commands_may_use_one_string():
    with started(TILEPOD, "run", *with_ranks(2, "start", "pause")) as first:
        first.stdout.readline()
        output = output_of(TILEPOD, "run", *with_ranks(2, "start", "string"), RING_VALUE=500)
    assert sorted(output.splitlines()) == ring_lines(2, 500)


@pytest.mark.parametrize("command", [[], [TILEPOD, "run"], [TILEPOD, "check"]])
def test_a_rank_that_never_comes_is_named(command):
    string = own_string()
    result = run(*command, *shell_loop(4, "start", "string", 1, string=string, present=[0, 1, 3]))
    assert result.returncode != 0
    assert "rank 2" in result.stderr and string in result.stderr and "code -7" in result.stdout


def test_nothing_listens():
    mark = uuid.uuid4().hex
    with started(
        *shell_loop(2, "start", "pause", string=f"tcp://0.0.0.0:{20000 + os.getpid() % 9999}"), JOB_MARK=mark
    ) as job:
        assert " got " in job.stdout.readline()
        assert listeners(processes_with(mark)) == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([1, 0, "127.0.0.1:8766"], "ip_port is '127.0.0.1:8766', but must be tcp://HOST:PORT"),
        ([1, 0, "tcp://127.0.0.1:80"], "a port from 1025 to 65535"),
        ([2, 2, "tcp://127.0.0.1:8766"], "my_pe is 2, but there are the ranks 0 to 1"),
        ([129, 0, "tcp://127.0.0.1:8766"], "n_pes is 129, but tilepod takes 1 to 128"),
    ],
)
def test_bad_attributes_are_named(arguments, words):
    result = run(program("start"), *arguments, "string")
    assert (result.returncode, words in result.stderr) == (1, True), result.stderr


def test_ranks_in_arguments():
    output = output_of(TILEPOD, "run", "-n", 2, "echo", "{rank}/{ranks}", "{{rank}}", "${rank}", "{other}")
    assert sorted(output.splitlines()) == [f"{rank}/2 {{rank}} ${{rank}} {{other}}" for rank in range(2)]
