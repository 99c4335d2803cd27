"""The real `fairhall` command, forked from a process that has already imported it. Importing is most of a start."""

import gc
import multiprocessing
import os
import sys

from fairhall._internal.app.assembly import route_modules

_FORKS = multiprocessing.get_context("forkserver")
# Each fork imports the main module again, and under pytest that imports pytest.
_FORKS.set_forkserver_preload(
    ["fairhall._internal.cli.main", "fairhall._internal.app.server", *route_modules(), "pytest", __name__]
)


class _Process(_FORKS.Process):
    """With the names that `subprocess.Popen` has."""

    def poll(self):
        return self.exitcode

    def wait(self, seconds=None):
        self.join(seconds)
        assert self.exitcode is not None, "The command has not ended."
        return self.exitcode


def fork(arguments, environment, *, stdout, stderr, stdin=os.devnull):
    """The three streams are paths."""
    process = _Process(target=_main, args=(arguments, environment, stdin, stdout, stderr), daemon=True)
    process.start()
    return process


def _main(arguments, environment, stdin, stdout, stderr):
    gc.freeze()  # A collection would touch every object of the parent's, and so copy all of its memory.
    multiprocessing.current_process().daemon = False  # A daemon may not start processes of its own.
    os.dup2(os.open(stdin, os.O_RDONLY), sys.stdin.fileno())
    for path, stream in ((stdout, sys.stdout), (stderr, sys.stderr)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT), stream.fileno())
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["fairhall", *arguments]
    from fairhall._internal.cli.main import main

    main()
