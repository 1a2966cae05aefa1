"""`grade lti`."""

from contextlib import closing

import click

from grader.cli.books import db_option, open_book, say
from grader.cli.serve import url_option
from grader.errors import GradeError, needing
from grader.text import count

_MOODLE = "{issuer}/mod/lti/auth.php", "{issuer}/mod/lti/token.php", "{issuer}/mod/lti/certs.php"


@click.group("lti")
def lti_command() -> None:
    """Connect the server to an LMS by LTI 1.3."""
    with needing("server"):
        import grader.lms.lti.services  # noqa: F401


@lti_command.command("show")
@url_option
@db_option
def _show(url: str | None, db: str) -> None:
    """Print what to enter in the LMS."""
    from grader.lms.lti.registry import Registry

    base = (url or "http://127.0.0.1:8000").rstrip("/")
    say(f"Login URL:                          {base}/lti/login")
    say(f"Launch, redirect and deep link URL: {base}/lti/launch")
    say(f"Key set URL:                        {base}/lti/jwks")
    with open_book(db, create=True) as book:
        say("Or, in place of the key set, the public key:", Registry(book).public_pem().strip())


@lti_command.command("register")
@click.option("--issuer", required=True)
@click.option("--client-id", required=True)
@click.option("--deployment", "deployments", required=True, multiple=True, help="Its id. Repeatable.")
@click.option("--moodle", is_flag=True, help="The three URLs follow from the issuer.")
@click.option("--auth-url", help="Where the LMS authorises a launch.")
@click.option("--token-url", help="Where it gives access tokens.")
@click.option("--keys-url", help="Its public key set.")
@click.option("--audience", help="Of requests for a token. Default: the token URL.")
@db_option
def _register(
    issuer: str,
    client_id: str,
    deployments: tuple[str, ...],
    moodle: bool,
    audience: str | None,
    db: str,
    **given: str | None,
) -> None:
    """Let an LMS launch this tool. Run it again to change the settings."""
    from grader.lms.lti.registry import Platform, Registry, short_id

    issuer = issuer.rstrip("/") if moodle else issuer  # as Moodle writes it
    names = ("auth_url", "token_url", "keys_url")
    auth, token, keys = (
        given[name] or moodle * usual.format(issuer=issuer) for name, usual in zip(names, _MOODLE, strict=True)
    )
    if not (auth and token and keys):
        raise GradeError("Give --auth-url, --token-url and --keys-url, as the LMS shows them.")
    with open_book(db, create=True) as book:
        Registry(book).register(
            Platform(
                short_id(issuer, client_id),
                issuer,
                client_id,
                "\n".join(deployments),
                auth,
                token,
                keys,
                audience or token,
            )
        )
    say(f"Registered {issuer}, client {client_id}. `grade lti show` prints what the LMS needs.")


@lti_command.command("list")
@db_option
def _list(db: str) -> None:
    """List the registrations, their courses, and the marks that have not arrived."""
    from grader.gradebook.tables import contexts
    from grader.lms.lti.outbox import undelivered
    from grader.lms.lti.registry import Registry

    with open_book(db) as book:
        platforms = Registry(book).platforms()
        say(*["No LMS is registered."] * (not platforms))
        for platform in platforms:
            say(f"{platform.issuer}, client {platform.client_id}")
            for course in book.rows(contexts.select().where(contexts.c.platform == platform.id)):
                say(f"  {course.id}  {course.title}")
                say(
                    *(
                        f"    not delivered: {link.student} {link.exercise}: {link.problem}"
                        for link in undelivered(book, course.id)
                    )
                )


@lti_command.command("roster")
@click.argument("course")
@db_option
def _roster(course: str, db: str) -> None:
    """Fetch the students of COURSE, an id from `grade lti list`."""
    from grader.lms.lti.launches import fetch_roster
    from grader.lms.lti.registry import Registry
    from grader.lms.lti.services import Services

    with open_book(db) as book, closing(Services(registry := Registry(book))) as services:
        say(f"The LMS lists {count(fetch_roster(registry, services, course), 'student')}.")


@lti_command.command("new-key")
@db_option
def _new_key(db: str) -> None:
    """Sign with a new key. The last one stays in the key set until this is run again."""
    from grader.lms.lti.registry import Registry

    with open_book(db) as book:
        Registry(book).add_key()
    say("A new key is in use. An LMS that was given the public key itself needs the new one from `grade lti show`.")
