"""The Bot Framework's signing keys, and Entra's token endpoint."""

import time
import uuid

import jwt
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import rsa

APP_ID = "0a0a0a0a-1111-4111-8111-000000000001"
TENANT = "0b0b0b0b-2222-4222-8222-000000000002"
SECRET = "client-secret-canary"
LOGIN = f"https://login.microsoftonline.com/{TENANT}"


def new_key():
    return uuid.uuid4().hex, rsa.generate_private_key(65537, 2048)


class Identity:
    def __init__(self):
        self.keys = [new_key()]

    def routes(self):
        return [
            web.get("/v1/.well-known/openidconfiguration", self._bot_metadata),
            web.get("/v1/.well-known/keys", self._public_keys),
            web.get(f"/{TENANT}/v2.0/.well-known/openid-configuration", self._tenant_metadata),
            web.post(f"/{TENANT}/oauth2/v2.0/token", self._token),
        ]

    def sign(self, service_url, key=None, **claims):
        name, private = key or self.keys[0]
        usual = {
            "iss": "https://api.botframework.com",
            "aud": APP_ID,
            "exp": time.time() + 600,
            "serviceurl": service_url,
        }
        return "Bearer " + jwt.encode(usual | claims, private, "RS256", headers={"kid": name})

    def require(self, request, host, resource):
        """Over HTTPS a service wants the token issued for it; a playground must be sent none."""
        sent = request.headers.get("Authorization")
        assert sent == (f"Bearer for:{resource}" if request.secure else None), f"token {sent}"
        assert not request.secure or request.host == host, "wrong host"

    async def _bot_metadata(self, request):
        return web.json_response({"jwks_uri": "https://login.botframework.com/v1/.well-known/keys"})

    async def _public_keys(self, request):
        keys = [
            jwt.algorithms.RSAAlgorithm.to_jwk(private.public_key(), as_dict=True)
            | {"kid": name, "endorsements": ["msteams", "webchat"]}
            for name, private in self.keys
        ]
        return web.json_response({"keys": keys})

    async def _tenant_metadata(self, request):
        return web.json_response(
            {
                "issuer": f"{LOGIN}/v2.0",
                "authorization_endpoint": f"{LOGIN}/oauth2/v2.0/authorize",
                "token_endpoint": f"{LOGIN}/oauth2/v2.0/token",
            }
        )

    async def _token(self, request):
        form = await request.post()
        assert request.host == "login.microsoftonline.com"
        assert (form["grant_type"], form["client_id"]) == ("client_credentials", APP_ID)
        assert form["scope"].endswith("/.default")
        if form["client_secret"] != SECRET:
            refusal = {"error": "invalid_client", "error_description": "AADSTS7000215"}
            return web.json_response(refusal, status=401)
        token = f"for:{form['scope'].removesuffix('/.default')}"
        return web.json_response(
            {"token_type": "Bearer", "expires_in": 3599, "access_token": token}
        )
