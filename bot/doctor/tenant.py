"""The bot as Microsoft sees it: its address, its tokens and its permissions."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import aiohttp
import jwt
from cryptography import x509
from cryptography.hazmat.primitives.serialization import pkcs12

from analysis.results import Problem
from appmanifest import PERSONAL_FILES, PERSONAL_FILES_FROM, UNSIGNED_DOWNLOADS_FROM
from bot.doctor.report import Report
from bot.identity import Identity
from bot.settings import Settings
from bot.teams.client import CONNECTOR, GRAPH, Client
from bot.teams.signatures import challenge
from cards.wording import clip

FILES, MESSAGES = "Files.Read.All", ("ChannelMessage.Read.All", "Chat.Read.All")
WIDER_THAN_FILES = {"Files.ReadWrite.All", "Sites.Read.All", "Sites.ReadWrite.All"}
STOPS_PERSONAL_FILES = {"secret": "secret_stops_files", "managed_identity": "unregistered_files"}
ENTRA_FIXES = {
    "70021": "fix_federation",
    "70025": "fix_federation",
    "700211": "fix_federation",
    "700213": "fix_federation",
    "90002": "fix_tenant",
    "700016": "fix_app_id",
    "700027": "fix_certificate",
    "7000215": "fix_secret_value",
    "7000222": "fix_secret_expired",
    "7000229": "fix_service_principal",
}


async def public_address(report: Report, client: Client, settings: Settings) -> None:
    """Knock without a token: only this bot refuses in just this way."""
    if not settings.public_url:
        raise Problem("no_public_url")
    endpoint = f"{settings.public_url}/api/messages"
    try:
        async with client.session.post(endpoint, json={}, allow_redirects=False) as response:
            status, realm = response.status, response.headers.get("WWW-Authenticate", "")
    except aiohttp.ClientSSLError as error:
        raise Problem("address_certificate", url=endpoint, why=str(error.os_error)) from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise Problem("address_silent", url=endpoint, why=str(error) or "no reply") from None
    if status >= 500:
        raise Problem("address_silent", url=endpoint, why=f"status {status}")
    if (status, realm) != (401, challenge(str(settings.app_id))):
        raise Problem("address_other", url=endpoint, status=status)
    report.ok("address_works", url=endpoint)


def certificate(report: Report, settings: Settings) -> None:
    content = Path(settings.certificate or "").read_bytes()
    if b"-----BEGIN" in content:
        public: x509.Certificate | None = x509.load_pem_x509_certificate(content)
    else:
        password = settings.certificate_password
        secret = password.get_secret_value().encode() if password else None
        public = pkcs12.load_key_and_certificates(content, secret)[1]
    if public and public.not_valid_after_utc < datetime.now(UTC) + timedelta(days=30):
        report.warn("certificate_ends", day=str(public.not_valid_after_utc.date()))


def personal_files(report: Report, identity: Identity) -> None:
    since, until = str(PERSONAL_FILES_FROM), str(UNSIGNED_DOWNLOADS_FROM)
    if not (obstacle := STOPS_PERSONAL_FILES.get(identity.method)):
        report.ok("personal_files_work", permission=PERSONAL_FILES, since=since, until=until)
    elif datetime.now(UTC).date() < UNSIGNED_DOWNLOADS_FROM:
        report.warn(obstacle, since=since, until=until)
    else:
        raise Problem(obstacle, since=since, until=until)


async def bot_token(report: Report, identity: Identity, expected: str) -> None:
    # A managed identity signs in whatever the setting says, and every message is then refused.
    if (tenant := (await _claims(identity, CONNECTOR)).get("tid", expected)) != expected:
        raise Problem("other_tenant", tenant=str(tenant))
    report.ok("token_issued")


async def graph_roles(report: Report, identity: Identity) -> None:
    if not (claims := await _claims(identity, GRAPH)):
        report.skip("token_unreadable")
        return
    is_registered = identity.method != "managed_identity"
    needed = {FILES} if is_registered else {FILES, *MESSAGES}
    # A role such as Group.Selected only stands for what single teams or sites have granted.
    granted = {role for role in claims.get("roles", []) if not role.endswith(".Selected")}
    missing = needed - granted - ({FILES} if granted & WIDER_THAN_FILES else set())
    if missing:  # no failure, as an admin may choose to leave people to the upload page
        key = "role_missing" if is_registered else "roles_missing_unregistered"
        report.warn(key, roles=_listed(missing))
    if granted - needed:
        report.warn("roles_wide", roles=_listed(needed), others=_listed(granted - needed))
    if granted == needed:
        report.ok("roles_right", roles=_listed(needed))


def sign_in_problem(problem: Problem) -> Problem:
    why = str(problem.__cause__).splitlines()[0].removeprefix("Authentication failed: ")
    code = re.search(r"AADSTS(\d+)", str(problem.__cause__))
    fix = ENTRA_FIXES.get(code[1] if code else "", "fix_sign_in")
    if "authority configuration" in why:  # MSAL's words for a tenant that Entra does not know
        fix = "fix_tenant"
    return Problem(fix, why=clip(why, 300).rstrip("."))


async def _claims(identity: Identity, resource: str) -> dict[str, Any]:
    try:
        return jwt.decode(await identity.token(resource), options={"verify_signature": False})
    except Problem as problem:
        raise sign_in_problem(problem) from None
    except jwt.DecodeError:  # Microsoft does not promise that its own tokens can be read
        return {}


def _listed(roles: set[str]) -> str:
    return ", ".join(sorted(roles))
