"""Check a request's Bot Framework token with botbuilder, working round its defects."""

import logging
from typing import Any

import jwt
from aiohttp import web
from botbuilder.integration.aiohttp import ConfigurationBotFrameworkAuthentication
from botbuilder.schema import Activity
from botframework.connector.auth import JwtTokenExtractor, PasswordServiceClientCredentialFactory

from bot.teams.keys import METADATA, TEAMS, Keys, NoKeys

log = logging.getLogger(__name__)

ISSUER = "https://api.botframework.com"


def challenge(app_id: str) -> str:
    """A 401 names the bot, which lets `doctor` tell who answers at the public address."""
    return f'Bearer realm="{app_id}"'


class Signatures:
    """One to a process, as botbuilder has one store of keys."""

    def __init__(self, app_id: str, keys: Keys) -> None:
        assert app_id, "an empty id turns botbuilder's check off"
        # It never signs in, so it needs no secret: only the id that tokens must be for.
        self._authentication = ConfigurationBotFrameworkAuthentication(
            None, credentials_factory=PasswordServiceClientCredentialFactory(app_id)
        )
        JwtTokenExtractor.metadataCache[METADATA] = keys
        self._challenge = {"WWW-Authenticate": challenge(app_id)}

    async def check(self, header: str, activity: dict[str, Any]) -> None:
        service_url = activity.get("serviceUrl")
        try:
            _screen(header, service_url)
            signed = Activity(channel_id=TEAMS, service_url=service_url)
            await self._authentication.authenticate_request(signed, header)
        except NoKeys:
            raise web.HTTPServiceUnavailable from None
        except Exception as error:  # it has no error type of its own for a bad token
            log.info("A request was refused: %s", type(error).__name__)
            raise web.HTTPUnauthorized(headers=self._challenge) from None


def _screen(header: str, service_url: object) -> None:
    """What botbuilder lets by. The signature is checked next."""
    claims = jwt.decode(header.removeprefix("Bearer "), options={"verify_signature": False})
    # For an emulator's or a skill's token it would fetch other keys, and block while it did.
    if claims.get("iss") != ISSUER or "exp" not in claims:
        raise PermissionError
    # Our token goes to this address. Microsoft's signature on it is what makes it a Connector.
    if not service_url or claims.get("serviceurl") != service_url:
        raise PermissionError
