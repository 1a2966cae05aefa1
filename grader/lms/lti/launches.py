"""Checks a launch, and keeps from it what a later regrade will need."""

import secrets
import time
from typing import Annotated, Any, NamedTuple
from urllib.parse import parse_qs, urlsplit

import jwt
import msgspec
from msgspec import Meta, Struct, field

from grader.errors import GradeError
from grader.gradebook import tables as t
from grader.gradebook.records import Student
from grader.lms.lti.registry import Platform, Registry, is_safe_url, short_id
from grader.lms.lti.services import AGS, MEMBERS, Services
from grader.text import one_line

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP = "https://purl.imsglobal.org/spec/lti-dl/claim/"
LOGIN_SECONDS = 600
_COURSE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
# Roles in the institution or the system say nothing about this course.
_STAFF = {f"{_COURSE}#Instructor", f"{_COURSE}#Administrator", "Instructor"}
_ASSISTANT = f"{_COURSE}/Instructor#TeachingAssistant"
_LEARNERS = {f"{_COURSE}#Learner", "Learner"}
Id = Annotated[str, Meta(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f]*$")]


class BadLaunch(GradeError):
    pass


class _Named(Struct):
    id: Id
    title: str | None = None
    label: str | None = None


class _Grades(Struct):
    scope: list[str] = []
    lineitem: str | None = None
    lineitems: str | None = None


class _Members(Struct):
    context_memberships_url: str | None = None


class _DeepLinking(Struct):
    deep_link_return_url: str
    data: str | None = None


class Claims(Struct, kw_only=True):
    nonce: Id
    version: str = field(name=LTI + "version")
    kind: str = field(name=LTI + "message_type")
    deployment: Id = field(name=LTI + "deployment_id")
    azp: str | None = None
    sub: Id | None = None
    name: str | None = None
    email: str | None = None
    roles: list[str] = field(name=LTI + "roles", default_factory=list)
    target: str = field(name=LTI + "target_link_uri", default="")
    custom: dict[str, Any] | list[Any] | None = field(name=LTI + "custom", default=None)  # PHP writes {} as []
    context: _Named | None = field(name=LTI + "context", default=None)
    resource: _Named | None = field(name=LTI + "resource_link", default=None)
    grades: _Grades | None = field(name=AGS + "claim/endpoint", default=None)
    members: _Members | None = field(
        name="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice", default=None
    )
    deep: _DeepLinking | None = field(name=DEEP + "deep_linking_settings", default=None)


class Launch(NamedTuple):
    platform: Platform
    claims: Claims

    @property
    def is_deep_link(self) -> bool:
        return self.claims.kind == "LtiDeepLinkingRequest"

    @property
    def is_staff(self) -> bool:
        return _is_staff(self.claims.roles)

    @property
    def may_choose(self) -> bool:
        return self.is_staff or not _LEARNERS.intersection(self.claims.roles)

    @property
    def context(self) -> str:
        """A link that names no course is a course of its own."""
        course, link = self.claims.context, self.claims.resource
        place = (course.id,) if course else ("", link.id if link else "")
        return short_id(self.platform.school, self.claims.deployment, *place)

    @property
    def exercise(self) -> str:
        custom = self.claims.custom if isinstance(self.claims.custom, dict) else {}
        return str(custom.get("exercise") or parse_qs(urlsplit(self.claims.target).query).get("exercise", [""])[0])

    @property
    def person(self) -> Student:
        return _student(self.context, self.claims.sub or "", self.claims.name, self.claims.email)


def _is_staff(roles: list[str]) -> bool:
    """Open edX calls the learners who moderate its forums assistants."""
    return bool(_STAFF.intersection(roles)) or (_ASSISTANT in roles and not _LEARNERS.intersection(roles))


def _student(context: str, subject: str, name: object, email: object) -> Student:
    return Student(
        one_line(f"{context}:{subject}", 600), one_line(str(name or "")), one_line(str(email or "")), "", "LTI", context
    )


def check(services: Services, platform: Platform, id_token: str, nonce: str) -> Launch:
    try:
        key = services.key(platform, jwt.get_unverified_header(id_token).get("kid"))
        if key is None:
            raise BadLaunch("It is not signed with one of the LMS's keys.")
        options: Any = {"require": ["exp", "iat", "iss", "aud"]}
        signed = jwt.decode(
            id_token, key, ["RS256"], options, audience=platform.client_id, issuer=platform.issuer, leeway=30
        )
        claims = msgspec.convert(signed, Claims)
    except (jwt.PyJWTError, msgspec.ValidationError, UnicodeError) as error:
        raise BadLaunch(f"Its token is not valid: {one_line(str(error))}.") from None
    launch, several = Launch(platform, claims), isinstance(signed["aud"], list) and len(signed["aud"]) > 1
    problems = {
        "It belongs to another sign-in.": claims.nonce != nonce,
        "It is meant for another tool.": (several or claims.azp) and claims.azp != platform.client_id,
        "It is not LTI 1.3.": claims.version != "1.3.0",
        f"Its deployment, `{one_line(claims.deployment)}`, is not registered.": claims.deployment
        not in platform.deployments.split("\n"),
        "It is neither a link to an exercise nor a request to choose one.": not (
            claims.deep and is_safe_url(claims.deep.deep_link_return_url)
            if launch.is_deep_link
            else claims.kind == "LtiResourceLinkRequest" and claims.resource
        ),
        "It does not say who you are. Sign in to the LMS first.": not (claims.sub or launch.is_deep_link),
    }
    if problem := next((text for text, applies in problems.items() if applies), None):
        raise BadLaunch(problem)
    return launch


def accept(registry: Registry, launch: Launch) -> None:
    """Use up its nonce, and store its course, its student and where their mark goes."""
    book, claims, now = registry.book, launch.claims, time.time()
    with book.writing() as connection:
        connection.execute(t.nonces.delete().where(t.nonces.c.expires < now))
        if connection.execute(t.nonces.select().where(t.nonces.c.nonce == claims.nonce)).first():
            raise BadLaunch("It has been used already. Open the exercise from the LMS again.")
        connection.execute(t.nonces.insert().values(nonce=claims.nonce, expires=now + 2 * LOGIN_SECONDS))
        if launch.is_deep_link:
            return
        assert claims.resource and claims.sub
        place, members = claims.context or claims.resource, claims.members and claims.members.context_memberships_url
        news = {"title": one_line(place.title or place.label or place.id)}
        if members and is_safe_url(members):  # it takes the tokens of the registration that gave it
            news |= {"members_url": members, "platform": launch.platform.id}
        insert = book.insert(t.contexts).values({"id": launch.context, "platform": launch.platform.id} | news)
        connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=news))
        if launch.is_staff:
            return
        book.enrol(connection, [launch.person])
        urls = {"item_url": claims.grades.lineitem, "items_url": claims.grades.lineitems} if claims.grades else {}
        if known := {name: url for name, url in urls.items() if url and url.isprintable()}:
            id = short_id(launch.person.id, claims.resource.id)
            old = connection.execute(t.links.select().where(t.links.c.id == id)).first()
            fields: dict[str, Any] = {"exercise": launch.exercise, "platform": launch.platform.id, **known}
            if not old:
                who = {"student": launch.person.id, "subject": claims.sub}
                connection.execute(
                    t.links.insert().values(id=id, resource=claims.resource.id, due=now, **who, **fields)
                )
            elif any(getattr(old, name) != value for name, value in fields.items()):
                connection.execute(
                    t.links.update()
                    .where(t.links.c.id == id)
                    .values(sent=None, due=now, changes=old.changes + 1, **fields)
                )


def deep_link_reply(registry: Registry, request: dict[str, Any], url: str, id: str, title: str, points: float) -> str:
    """`request` holds what `deep_link_request` kept."""
    item: dict[str, Any] = {"type": "ltiResourceLink", "url": url, "title": title[:255], "custom": {"exercise": id}}
    if points:
        item["lineItem"] = {"scoreMaximum": points, "label": title[:255], "resourceId": id}
    claims = {
        "iss": request["client"],
        "aud": request["issuer"],
        "nonce": secrets.token_hex(16),
        LTI + "deployment_id": request["deployment"],
        LTI + "version": "1.3.0",
        LTI + "message_type": "LtiDeepLinkingResponse",
        DEEP + "content_items": [item],
    }
    return registry.sign(claims | ({} if request["data"] is None else {DEEP + "data": request["data"]}), 600)


def deep_link_request(launch: Launch) -> dict[str, Any]:
    assert launch.claims.deep
    whose = {
        "client": launch.platform.client_id,
        "issuer": launch.platform.issuer,
        "deployment": launch.claims.deployment,
    }
    return whose | {"data": launch.claims.deep.data, "return": launch.claims.deep.deep_link_return_url}


def fetch_roster(registry: Registry, services: Services, context: str) -> int:
    """Add the course's active learners, and return how many there are."""
    rows = registry.book.rows(t.contexts.select().where(t.contexts.c.id == context))
    if not (rows and rows[0].members_url and (platform := registry.platform(rows[0].platform))):
        raise GradeError(
            "That course's LMS has not offered its roster. Enable Names and Roles there, and launch again."
        )
    students = [
        _student(context, str(member["user_id"]), member.get("name"), member.get("email"))
        for member in services.pages(
            platform, MEMBERS, rows[0].members_url, "lti-nrps.v2.membershipcontainer", "members"
        )
        if member.get("user_id") and member.get("status", "Active") == "Active"
        if _LEARNERS.intersection(roles := member.get("roles") or []) and not _is_staff(roles)
    ]
    with registry.book.writing() as connection:
        for start in range(0, len(students), 500):
            registry.book.enrol(connection, students[start : start + 500])
    return len(students)
