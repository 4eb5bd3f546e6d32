"""The command line. Nothing heavy is imported until there is work to do."""

import atexit
import os
import signal
import sys
from typing import NoReturn

import click

from olsreport import __version__
from olsreport.cli import jobs
from olsreport.cli.analyse import analyse
from olsreport.errors import OlsReportError

COMMANDS = {command.name: command for command in (jobs.init, jobs.run, jobs.status, jobs.schedule)}
INTERRUPTED = 130

click.version_option(__version__, prog_name="olsreport")(analyse)


def run(arguments: list[str]) -> int:
    """Run one command, and return its exit status."""
    command, name = analyse, "olsreport"
    if arguments and arguments[0] in COMMANDS:
        command, name, arguments = COMMANDS[arguments[0]], f"olsreport {arguments[0]}", arguments[1:]
    try:
        return command.main(arguments, name, standalone_mode=False, help_option_names=["-h", "--help"]) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        click.echo("Interrupted.", err=True)
        return INTERRUPTED
    except OlsReportError as error:
        click.echo(f"Error: {error}", err=True)
        return error.exit_status


def main() -> NoReturn:
    """The command owns its process, so it may tune it in ways that the library must not."""
    from olsreport.parallel import spare_the_collector

    spare_the_collector()
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # idle BLAS threads would spin on cores that we need
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as after Ctrl-C
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = run(sys.argv[1:])
    # Tearing down a million objects one by one would take longer than the analysis did.
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
