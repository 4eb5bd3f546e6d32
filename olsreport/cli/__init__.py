"""The command line. It takes over Ctrl-C before it imports anything, and nothing heavy until there is work to do."""

import _thread
import atexit
import os
import signal
import sys
import time
from contextlib import suppress
from typing import NoReturn

INTERRUPTED = 130  # the exit status, as a shell gives it
REPEAT_SECONDS = 0.1


def run(arguments: list[str]) -> int:
    """Run one command, and return its exit status."""
    import click

    from olsreport.cli import jobs
    from olsreport.cli.analyse import analyse
    from olsreport.database import refuse_password_in
    from olsreport.errors import OlsReportError

    commands = {command.name: command for command in (jobs.init, jobs.run, jobs.status, jobs.schedule)}
    command, name = analyse, "olsreport"
    if arguments and arguments[0] in commands:
        command = commands[arguments[0]]
        name = f"olsreport {arguments[0]}"
        arguments = arguments[1:]
    try:
        for argument in arguments:  # at once, and before click can quote one
            refuse_password_in(argument)
        return command.main(arguments, name, standalone_mode=False, help_option_names=["-h", "--help"]) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (OlsReportError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        return getattr(error, "exit_status", 1)


def main() -> NoReturn:
    """Run the command and end the process. It owns the process, so it may tune it in ways that the library must not."""
    stop = _StopSignals()
    try:
        _tune()
        status = run(sys.argv[1:])
    except BaseException:
        if not stop.asked:  # libraries turn KeyboardInterrupt into errors of their own
            raise
        status = INTERRUPTED
    stop.too_late = True
    # Tearing down a million objects one by one would take longer than the analysis did.
    atexit._run_exitfuncs()
    with suppress(OSError):
        if status == INTERRUPTED:
            print("Interrupted.", file=sys.stderr, flush=True)
        print(end="", flush=True)
    os._exit(status)


class _StopSignals:
    """Turns Ctrl-C, a kill and a closed terminal into KeyboardInterrupt, so that the run cleans up."""

    asked = False  # a signal has come
    too_late = False  # the run is over, and only the exit is left
    _repeating = False  # the signal under way is our own repeat

    def __init__(self) -> None:
        for number in signal.Signals:
            # nohup ignores a signal on purpose.
            if number.name in ("SIGINT", "SIGTERM", "SIGHUP") and signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self)

    def __call__(self, number: int, _: object) -> None:
        if not self.asked:
            self.asked = True
            _thread.start_new_thread(self._repeat, (number,))  # `threading` takes locks that the run may hold
        already_unwinding = self._repeating and sys.exception()
        self._repeating = False
        if not (self.too_late or already_unwinding):
            raise KeyboardInterrupt

    def _repeat(self, number: int) -> None:
        """Repeat the signal, since a library may swallow the exception, above all while it is imported."""
        while True:
            time.sleep(REPEAT_SECONDS)
            self._repeating = True
            _thread.interrupt_main(signal.Signals(number))


def _tune() -> None:
    from olsreport.panics import allow_redirecting
    from olsreport.parallel import share_freed_memory, spare_the_collector

    allow_redirecting()
    spare_the_collector()
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # idle BLAS threads would spin on cores that we need
    share_freed_memory()
    sys.setswitchinterval(0.0005)  # the threads that pass work to a helper would each wait 5 ms for their turn
    sys.warnoptions.append("ignore:resource_tracker")  # that process tidies up after a kill, and need not say so
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
