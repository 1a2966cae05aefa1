"""The gradebook's tables. A change here needs a migration, and a new `REVISION`.

Work and results are stored by their hash, so a class of alike answers takes little room. Rows of `results`, `overrides`
and `policies` are only ever added.
"""

from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Integer, LargeBinary, MetaData, Table, Text

REVISION = "0001"
metadata = MetaData(naming_convention={"ix": "ix_%(column_0_label)s", "uq": "uq_%(table_name)s_%(column_0_name)s"})
Serial = BigInteger().with_variant(Integer, "sqlite")

students = Table(
    "students",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False, default=""),
    Column("email", Text, nullable=False, default=""),
    Column("aliases", Text, nullable=False, default=""),  # other ids of the same person, one a line
    Column("origin", Text, nullable=False, default=""),  # the LMS whose id this is
    Column("context", Text, nullable=False, default=""),  # the LMS course, for those who came by LTI
)
sources = Table(
    "sources",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)
versions = Table(
    "versions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("exercise", Text, nullable=False),
    Column("runtime", Text, nullable=False),  # of the grader, Python and libraries
    Column("files", LargeBinary, nullable=False),  # the spec, solution, lesson and data, as MessagePack
    Column("cases", Text, nullable=False),  # a JSON list of the cases' names
)
outcomes = Table(
    "outcomes",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("body", Text, nullable=False),  # a Result as JSON, without its file
)
submissions = Table(
    "submissions",
    metadata,
    Column("number", Serial, primary_key=True),  # in order of arrival
    Column("id", Text, nullable=False, unique=True),
    Column("student", Text, ForeignKey("students.id"), nullable=False, index=True),
    Column("exercise", Text, nullable=False),
    Column("file", Text, nullable=False),
    Column("source", Text, ForeignKey("sources.digest"), nullable=False),
    Column("received", Double, nullable=False),  # all times in numbers are Unix seconds
    Column("handed_in", Text),  # ISO 8601; without an offset where the LMS gives only its own clock's time
    Column("flagged_late", Boolean, nullable=False, default=False),  # by an LMS that gives no time
    Column("free", Boolean, nullable=False, default=False),  # the student was told "not graded", so it is no attempt
    # The result that stands. They are null while it is owed, and `version` stays null after a fault.
    Column("version", Text, ForeignKey("versions.digest")),
    Column("outcome", Text, ForeignKey("outcomes.digest"), index=True),
)
results = Table(
    "results",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("submission", Text, ForeignKey("submissions.id"), nullable=False, index=True),
    Column("source", Text, nullable=False, index=True),  # repeated here, as this table is the cache too
    Column("version", Text, ForeignKey("versions.digest")),
    Column("outcome", Text, ForeignKey("outcomes.digest"), nullable=False),
    Column("at", Double, nullable=False),
)
overrides = Table(
    "overrides",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("student", Text, ForeignKey("students.id"), nullable=False, index=True),
    Column("exercise", Text, nullable=False),
    Column("score", Double),  # null lifts the override
    Column("max_score", Double, nullable=False),
    Column("reason", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("at", Double, nullable=False),
)
policies = Table(
    "policies",
    metadata,
    Column("number", Serial, primary_key=True),
    # Whom and what it is for. Empty means all.
    Column("context", Text, nullable=False),
    Column("student", Text, nullable=False, index=True),
    Column("exercise", Text, nullable=False),
    Column("settings", Text, nullable=False),  # the fields of a Policy that it sets, as JSON
    Column("at", Double, nullable=False),
)

# What follows is the server's.
tokens = Table(
    "tokens",
    metadata,
    Column("digest", Text, primary_key=True),  # the token itself is never stored
    Column("role", Text, nullable=False),
    Column("name", Text, nullable=False),  # a student's id, or whom it was given to
    Column("context", Text),  # limits it to one LMS course
    Column("exercise", Text),  # limits a student to one exercise
    Column("expires", Double, index=True),
)
keys = Table(
    "keys",
    metadata,
    Column("number", Serial, primary_key=True),  # the newest signs
    Column("pem", Text, nullable=False),
)
platforms = Table(
    "platforms",
    metadata,
    Column("id", Text, primary_key=True),  # a hash of the next two
    Column("issuer", Text, nullable=False),
    Column("client_id", Text, nullable=False),
    Column("deployments", Text, nullable=False),  # one a line
    Column("auth_url", Text, nullable=False),
    Column("token_url", Text, nullable=False),
    Column("keys_url", Text, nullable=False),
    Column("audience", Text, nullable=False),  # of our requests for a token
)
contexts = Table(
    "contexts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("platform", Text, ForeignKey("platforms.id"), nullable=False),
    Column("title", Text, nullable=False),
    Column("members_url", Text),
)
nonces = Table(
    "nonces",
    metadata,
    Column("nonce", Text, primary_key=True),  # of a launch that was accepted
    Column("expires", Double, nullable=False, index=True),
)
# The outbox: one row for each cell of an LMS's gradebook. What to send is always worked out from the marks.
links = Table(
    "links",
    metadata,
    Column("id", Text, primary_key=True),
    Column("student", Text, ForeignKey("students.id"), nullable=False, index=True),
    Column("exercise", Text, nullable=False),
    Column("platform", Text, ForeignKey("platforms.id"), nullable=False),
    Column("subject", Text, nullable=False),  # the platform's id of the student
    Column("resource", Text, nullable=False),
    Column("item_url", Text),
    Column("items_url", Text),
    Column("changes", Integer, nullable=False, default=0),  # counts up whenever the mark may have changed
    Column("due", Double, index=True),  # when to look at it next; null if nothing is owed
    Column("busy_until", Double, nullable=False, default=0),
    Column("tries", Integer, nullable=False, default=0),
    Column("problem", Text),
    Column("sent", Text),  # the last score that arrived, as "8/10"
    Column("replied", Double, nullable=False, default=0),
    Column("reported", Text),  # the last submission that the platform may have counted as an attempt
)
cursors = Table(
    "cursors",
    metadata,
    Column("name", Text, primary_key=True),  # a table that the outbox follows
    Column("number", BigInteger, nullable=False),
)
