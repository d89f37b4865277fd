"""The commands `gpdesk table`, `gpdesk fit` and `gpdesk plan`, which need no window."""

import errno
import io
import os
import sys
from collections.abc import Sequence

from gpdesk.cli.fit import fit_command
from gpdesk.cli.output import note
from gpdesk.cli.parser import parse
from gpdesk.cli.reading import read_table
from gpdesk.errors import InputError
from gpdesk.files.exports.table_text import write_csv


def run(arguments: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    try:
        options = parse(arguments)
        if options.command == "table":
            write_csv(read_table(options.file, options), sys.stdout)
        elif options.command == "plan":
            from gpdesk.cli.plan import plan_command  # It alone needs pandas at once.

            plan_command(options)
        else:
            fit_command(options)
        sys.stdout.flush()
    except (InputError, MemoryError) as error:
        note(str(error) if isinstance(error, InputError) else "There is not enough memory.")
        return 2
    except OSError as error:
        # Python flushes stdout again at exit, which would fail a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not _is_closed_pipe(error):
            note(f"The result could not be written: {error.strerror or error}.")
            return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _is_closed_pipe(error: OSError) -> bool:
    """Whether a reader such as `head` closed the pipe. Windows may report that as EINVAL."""
    invalid = error.errno == errno.EINVAL and error.filename is None
    return invalid or isinstance(error, BrokenPipeError)
