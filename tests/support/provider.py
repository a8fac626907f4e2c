"""An OpenID provider on loopback that signs in at once, and tells each claim only where a test puts it."""

import base64
import contextlib
import hashlib
import secrets
import time
from urllib.parse import parse_qsl, urlencode

from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

from tests.support.servers import serving

KEY = RSAKey.generate_key(2048, auto_kid=True)


@contextlib.contextmanager
def mock_provider(id_token=None, userinfo=None, access_token=None, refuses=lambda asked: None, routes=None):
    """Without `access_token` that token is opaque. `refuses(parameters)` may return an error for a sign-in."""
    waiting = {}

    def signed(claims, key=KEY, typ="JWT"):
        now = int(time.time())
        claims = {"iss": server.url, "sub": "00u1", "aud": "finops", "iat": now, "exp": now + 300} | claims
        claims = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode({"alg": "RS256", "kid": KEY.kid, "typ": typ}, claims, key)

    def authorize(request):
        code, asked = secrets.token_hex(), request.params
        waiting[code] = asked
        told = {"error": error} if (error := refuses(asked)) else {"code": code}
        return 302, "", {"Location": f"{asked['redirect_uri']}?{urlencode(told | {'state': asked['state']})}"}

    def token(request):
        form = dict(parse_qsl(request.body.decode()))
        asked = waiting.pop(form["code"], {})
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        if (challenge.decode(), form["redirect_uri"]) != (asked.get("code_challenge"), asked.get("redirect_uri")):
            return 400, {"error": "invalid_grant"}
        server.id_token = signed({"nonce": asked["nonce"]} | (id_token or {}))
        access = signed(access_token) if access_token else "opaque"
        return 200, {"token_type": "Bearer", "access_token": access, "id_token": server.id_token}

    answers = {
        "/.well-known/openid-configuration": lambda request: (200, server.metadata),
        "/jwks": lambda request: (200, KeySet([KEY]).as_dict(private=False)),
        "/authorize": authorize,
        "/token": token,
        "/oidc/userinfo": lambda request: (200, {"sub": "00u1"} | (userinfo or {})),
    } | (routes or {})
    with serving(lambda request: answers.get(request.route, lambda _: (404, {}))(request)) as server:
        server.signed = signed
        server.asked = lambda name: [one.params.get(name) for one in server.seen if one.route == "/authorize"]
        server.metadata = {
            "issuer": server.url,
            "authorization_endpoint": f"{server.url}/authorize",
            "token_endpoint": f"{server.url}/token",
            "userinfo_endpoint": f"{server.url}/oidc/userinfo",
            "jwks_uri": f"{server.url}/jwks",
            "scopes_supported": ["openid", "profile", "email", "groups"],
        }
        yield server
