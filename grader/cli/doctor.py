"""`grade doctor`."""

import platform
from contextlib import closing

import click

from grader.errors import GraderFault
from grader.sandbox.pool import Sandbox


@click.command("doctor")
def doctor_command() -> None:
    """Try each protection of the sandbox on this machine.

    Exits 0 if other people's code can be run safely here, and 3 if not.
    """
    from grader.sandbox.doctor import examine

    click.echo(
        f"{platform.system()} {platform.release()} on {platform.machine()}, Python {platform.python_version()}\n"
    )
    with closing(Sandbox(own_code=True)) as sandbox:
        try:
            checks = list(examine(sandbox))
        except GraderFault as fault:
            raise GraderFault(
                f"{str(fault).partition(' `grade doctor`')[0]} No code is run without it. "
                "To grade your own files unconfined, set GRADE_ISOLATION=language."
            ) from None
        for name, holds in checks:
            click.echo(f"  {click.style('yes', fg='green') if holds else click.style('NO ', fg='red')}  {name}")
        if sandbox.isolation == "language":
            how = "language. Only your own files can be graded here; for other people's, use WSL 2 or a container."
        elif abi := sandbox.template_for([]).landlock:
            how = f"kernel, by seccomp, resource limits and Landlock (ABI {abi})."
        else:
            how = "kernel, by seccomp and resource limits. Landlock is missing, so submissions can open no file at all."
    click.echo(f"\nIsolation: {how}")
    if not all(check.holds for check in checks):
        raise click.exceptions.Exit(3)
